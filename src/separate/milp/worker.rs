//! The main loop of a CBC child process.

use std::io::{BufRead, Write};
use std::sync::mpsc::channel;

use super::models;
use super::protocol::{Instance, REPLY_MARK, Reply, Request};

/// Answers requests from standard input. The process exits as soon as that closes, even in the
/// middle of a solve, so it never outlives the server.
pub fn serve_as_worker() -> std::io::Result<()> {
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        std::io::stdin().lock().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)).ok();
        std::process::exit(0);
    });
    let mut instance = Instance::default();
    for line in lines {
        let reply = match serde_json::from_str(&line)? {
            Request::Load(loaded) => {
                instance = loaded;
                Reply::Loaded
            }
            Request::Primal { max_groups, below } => models::primal(&instance, max_groups, below),
            Request::Conflict { dropped, seed } => models::conflict(&instance, &dropped, seed),
            Request::HittingSet { conflicts, costs } => models::hitting_set(&conflicts, &costs),
        };
        let mut output = std::io::stdout().lock();
        writeln!(output, "\n{REPLY_MARK}{}", serde_json::to_string(&reply)?)?;
        output.flush()?;
    }
    Ok(())
}
