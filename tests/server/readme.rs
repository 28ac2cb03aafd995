//! The README's first commands, run as they are printed.

use std::path::Path;
use std::process::Command;

use crate::support::Server;

const README: &str = include_str!("../../README.md");

fn blocks(language: &str) -> Vec<&'static str> {
    README.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Runs the block of commands that has `part`, with one text replaced, in a folder that has only the samples.
fn printed_by(part: &str, [from, to]: [&str; 2]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
    std::os::unix::fs::symlink(samples, folder.path().join("samples")).unwrap();
    let script = blocks("sh").into_iter().find(|block| block.contains(part)).unwrap().replace(from, to);
    let run = Command::new("sh").args(["-euc", &script]).current_dir(&folder).env("no_proxy", "*").output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn the_first_example_prints_the_card_that_the_readme_shows() {
    let program = format!("'{}' ", env!("CARGO_BIN_EXE_hyperplain"));
    assert_eq!(printed_by("-- train", ["cargo run --release -- ", &program]), blocks("text")[0]);
}

#[test]
fn the_same_card_over_http_gives_the_reply_that_the_readme_shows() {
    let server = Server::start();
    let printed = printed_by("curl -", ["http://127.0.0.1:8080", &server.url]);
    let model = server.all("/v1/models")[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(printed.replace(&model, "…").trim_end(), blocks("text")[1].trim_end());
    assert_eq!(server.get(&format!("/v1/models/{model}/rules")).text(), blocks("text")[0]);
}
