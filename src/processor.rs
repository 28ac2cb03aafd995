//! The processor time of other threads and processes, from Linux's /proc.

use std::path::Path;
use std::time::Duration;

/// The unit of times in /proc. It is a hundredth of a second, whatever the kernel's timer rate.
const TICK: Duration = Duration::from_millis(10);

/// The name and the processor time so far of the thread or process whose /proc directory is `folder`.
pub fn usage(folder: &Path) -> Option<(String, Duration)> {
    let stat = std::fs::read_to_string(folder.join("stat")).ok()?;
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let in_user_and_kernel = rest.split_whitespace().skip(11).take(2);
    let ticks: Option<u32> = in_user_and_kernel.map(|ticks| ticks.parse::<u32>().ok()).sum();
    Some((name.to_owned(), TICK * ticks?))
}
