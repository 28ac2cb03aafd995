//! The README's first commands, run as they are printed.

use std::process::Command;

use crate::support::Server;

const README: &str = include_str!("../../README.md");

fn blocks(language: &str) -> Vec<&'static str> {
    README.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_first_commands_print_what_the_readme_shows() {
    let server = Server::start();
    let script = blocks("sh")
        .into_iter()
        .find(|block| block.contains("curl -"))
        .unwrap()
        .replace("http://127.0.0.1:8080", &server.url);
    let run = Command::new("sh")
        .args(["-euc", &script])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("no_proxy", "*")
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let printed = String::from_utf8(run.stdout).unwrap();
    let model = &server.all("/v1/models")[0];
    assert_eq!(printed.replace(model["id"].as_str().unwrap(), "…").trim_end(), blocks("text")[0].trim_end());
}
