//! The program among the things that a host does to it.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::json;
use tempfile::TempDir;

use super::jobs::endless_job;
use crate::support::host::{begun, connect, copy_of_program, rest_of, signal, status_on};
use crate::support::server::{eventually, program, program_at};
use crate::support::tables::{IRIS, noise};
use crate::support::{Server, Strict};

const NOBODY: u32 = 65534;

#[test]
fn readiness_says_so_while_the_server_stops() {
    let mut server = Server::with(&["--shutdown-delay-s", "1000"]);
    signal(server.process.id(), Signal::TERM);
    eventually(|| Some(server.get("/readyz")).filter(|reply| reply.status != 200)).refused(
        503,
        "not_ready",
        &["stopping"],
    );
    assert_eq!(server.train(IRIS, json!({})).job["status"], "succeeded");

    // After the delay, it lasts as long as a request is under way.
    let head = "POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 8\r\n\r\n";
    let mut under_way = begun(&server, head);
    assert_eq!(status_on(&mut under_way), 100);
    signal(server.process.id(), Signal::TERM);
    let is_closing = || Some(server.get("/readyz")).filter(|reply| reply.header("connection") == "close");
    assert_eq!(eventually(is_closing).status, 503);
    drop(under_way);
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_connection_made_just_before_a_shutdown_gets_one_answer() {
    let mut server = Server::with(&[]);
    let request = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
    let mut unused = connect(&server);
    // Connections are accepted in order, so this answer shows that the first one is.
    let mut used = begun(&server, request);
    assert_eq!(status_on(&mut used), 200);
    signal(server.process.id(), Signal::TERM);
    rest_of(used);
    unused.write_all(request.as_bytes()).unwrap();
    let reply = rest_of(unused);
    assert!(reply.starts_with("HTTP/1.1 200") && reply.contains("connection: close"), "{reply}");
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn health_finds_the_address_that_the_server_was_given() {
    let server = Server::on_sqlite(&[]);
    let mut health = program();
    health.arg("health").env("HYPERPLAIN_LISTEN", "127.0.0.1:0").env("HYPERPLAIN_DATA_DIR", server.data_dir());
    assert!(health.output().unwrap().status.success());
    assert!(!health.args(["--listen", "127.0.0.1:0"]).output().unwrap().status.success());
}

#[test]
fn a_data_folder_that_cannot_be_written_to_is_backed_up() {
    let place = TempDir::new().unwrap();
    std::fs::set_permissions(&place, Permissions::from_mode(0o777)).unwrap();
    let copy = copy_of_program(place.path());
    for stop in [Signal::TERM, Signal::KILL] {
        let mut server = Server::on_sqlite(&[]);
        server.upload(IRIS);
        signal(server.process.id(), stop);
        server.process.wait().unwrap();
        std::fs::remove_file(server.data_dir().join("hyperplain.sqlite-shm")).ok();
        std::fs::set_permissions(&server.folder, Permissions::from_mode(0o755)).unwrap();
        std::fs::set_permissions(server.data_dir(), Permissions::from_mode(0o555)).unwrap();
        let destination = TempDir::new().unwrap();
        std::fs::set_permissions(&destination, Permissions::from_mode(0o777)).unwrap();
        let mut backup = program_at(&copy);
        // No folder is read-only to root.
        if rustix::process::geteuid().is_root() {
            backup.uid(NOBODY).gid(NOBODY);
        }
        let output = backup
            .arg("backup")
            .arg(destination.path().join("data"))
            .arg("--data-dir")
            .arg(server.data_dir())
            .output()
            .unwrap();
        std::fs::set_permissions(server.data_dir(), Permissions::from_mode(0o755)).unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(Server::in_folder(destination, &[]).all("/v1/datasets")[0]["rows"], 150);
    }
}

/// An exit with a status shows a handler, which a process with id 1 needs to hear the signal at all.
#[test]
fn train_heeds_sigterm_before_it_has_read_its_table_and_leaves_no_file() {
    let folder = TempDir::new().unwrap();
    let mut training =
        program().args(["train", "-", "--target", "y"]).current_dir(&folder).stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so that the program is reading once this returns.
    let mut input = training.stdin.take().unwrap();
    input.write_all(noise(20_000, 10).as_bytes()).unwrap();
    signal(training.id(), Signal::TERM);
    assert_eq!((training.wait().unwrap().code(), folder.path().read_dir().unwrap().count()), (Some(143), 0));
}

#[cfg(target_os = "linux")]
#[test]
fn children_start_after_the_programs_file_is_gone() {
    let folder = TempDir::new().unwrap();
    let copy = copy_of_program(folder.path());
    let server = Server::run_by(program_at(&copy), folder, &[]);
    std::fs::remove_file(copy).unwrap();
    server.try_upload("", b"PAR1\x15 and no more").refused(422, "damaged_file", &["Parquet"]);
    endless_job(&server, "milp");
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_reports_its_processor_time() {
    let server = Server::start();
    assert!(server.train(IRIS, json!({})).job["processor_s"].number() > 0.0);
    assert!(endless_job(&server, "auto").member("processor_s").is_null());
}
