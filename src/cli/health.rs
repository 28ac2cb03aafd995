//! `hyperplain health`, for images that have no HTTP client.

use std::io::{BufRead, BufReader, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Args;

const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Flags {
    /// The address that the server listens on.
    #[arg(long, env = "HYPERPLAIN_LISTEN", default_value = super::DEFAULT_ADDRESS)]
    listen: SocketAddr,
}

pub fn run(Flags { mut listen }: Flags) -> anyhow::Result<()> {
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() { IpAddr::from(Ipv4Addr::LOCALHOST) } else { Ipv6Addr::LOCALHOST.into() });
    }
    let mut stream =
        TcpStream::connect_timeout(&listen, PATIENCE).with_context(|| format!("no server answers at {listen}"))?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /readyz HTTP/1.0\r\n\r\n")?;
    let status = BufReader::new(stream).lines().next().context("the server hung up")??;
    ensure!(status.contains(" 200 "), "the server is not ready: {status}");
    Ok(())
}
