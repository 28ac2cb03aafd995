//! `hyperplain health`, for images that have no HTTP client.

use std::io::{BufRead, BufReader, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Args;

const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Flags {
    /// The address that the server listens on. By default, the one that it noted in its data folder,
    /// or else HYPERPLAIN_LISTEN.
    #[arg(long)]
    listen: Option<SocketAddr>,
    /// The server's data folder.
    #[arg(long, env = "HYPERPLAIN_DATA_DIR")]
    data_dir: Option<PathBuf>,
    #[arg(long, env = "HYPERPLAIN_LISTEN", hide = true)]
    usual_address: Option<SocketAddr>,
}

impl Flags {
    fn noted_address(&self) -> Option<SocketAddr> {
        let usual_folder = self.usual_address.is_none().then(|| PathBuf::from(super::DEFAULT_DATA_DIR));
        let folder = self.data_dir.clone().or(usual_folder)?;
        std::fs::read_to_string(folder.join(super::ADDRESS_FILE)).ok()?.trim().parse().ok()
    }
}

pub fn run(flags: Flags) -> anyhow::Result<()> {
    let named = flags.listen.or_else(|| flags.noted_address()).or(flags.usual_address);
    let mut listen = named.map_or_else(|| super::DEFAULT_ADDRESS.parse(), Ok)?;
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() { IpAddr::from(Ipv4Addr::LOCALHOST) } else { Ipv6Addr::LOCALHOST.into() });
    }
    let mut stream =
        TcpStream::connect_timeout(&listen, TIMEOUT).with_context(|| format!("no server answers at {listen}"))?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.write_all(b"GET /readyz HTTP/1.0\r\n\r\n")?;
    let status = BufReader::new(stream).lines().next().context("the server hung up")??;
    ensure!(status.contains(" 200 "), "the server is not ready: {status}");
    Ok(())
}
