//! What is deleted is gone, its space comes back, and a full disk can be emptied through the API.

use itertools::Itertools;
use serde_json::json;

use crate::support::host::{execute, stored_bytes};
use crate::support::tables::{IRIS, noise, repeated};
use crate::support::{Server, id};

fn patients(name: &str, rows: usize) -> String {
    format!("name,y\n{}", (0..rows).map(|row| format!("{name}{row},a")).join("\n"))
}

fn holds(server: &Server, word: &str) -> bool {
    stored_bytes(server).windows(word.len()).any(|bytes| bytes == word.as_bytes())
}

#[test]
fn a_deleted_dataset_leaves_the_disk_while_the_server_runs() {
    let server = Server::on_sqlite(&[]);
    let deleted = server.upload(patients("GONE", 200_000));
    let kept = server.upload(patients("KEPT", 1000));
    assert!(holds(&server, "GONE199999") && stored_bytes(&server).len() > 3 << 20);
    assert_eq!(server.delete(&format!("/v1/datasets/{}", id(&deleted))).status, 204);
    assert!(!holds(&server, "GONE") && stored_bytes(&server).len() < 1 << 20);
    assert_eq!(server.rows(&kept)[999]["name"], "KEPT999");
}

#[test]
fn a_deleted_job_model_and_alias_leave_no_trace() {
    let server = Server::on_sqlite(&[]);
    let trained = server.train(repeated("x,y / SECRET1,SECRET2 / b,no", 20), json!({"positive_class": "SECRET2"}));
    server.send("PUT", "/v1/aliases/SECRET3", &[], json!({"model_id": trained.model["id"]}).to_string()).json();
    let dataset = trained.job["dataset_id"].as_str().unwrap();
    for path in [
        format!("/v1/datasets/{dataset}"),
        "/v1/aliases/SECRET3".to_owned(),
        format!("/v1/jobs/{}", id(&trained.job)),
        trained.path(""),
    ] {
        assert!(holds(&server, "SECRET"));
        assert_eq!(server.delete(&path).status, 204);
    }
    assert!(!holds(&server, "SECRET"));
}

#[test]
fn what_an_earlier_release_deleted_is_erased_at_the_start() {
    let mut server = Server::on_sqlite(&[]);
    let kept = server.upload(IRIS);
    server.upload(patients("GONE", 200_000));
    server.kill();
    execute(
        &server,
        "PRAGMA auto_vacuum = NONE; VACUUM; PRAGMA secure_delete = off;
         DELETE FROM dataset_chunks WHERE dataset = 2; DELETE FROM datasets WHERE seq = 2",
    );
    assert!(holds(&server, "GONE1999"));
    server.restart();
    assert!(!holds(&server, "GONE") && stored_bytes(&server).len() < 1 << 20);
    assert_eq!(server.rows(&kept).len(), 150);
}

#[cfg(target_os = "linux")]
fn limit_files(server: &Server, bytes: Option<u64>) {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let pid = Pid::from_raw(server.process.id() as i32);
    prlimit(pid, Resource::Fsize, Rlimit { current: bytes, maximum: None }).unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_a_clear_error_and_no_damage() {
    let mut server = Server::on_sqlite(&[]);
    let job = server.train(IRIS, json!({})).job;
    limit_files(&server, Some(1 << 20));
    let large = noise(40_000, 20);
    server.try_upload("", &large).refused(507, "disk_full", &["Free some space"]);
    assert_eq!(server.trained(job.clone()).labels(&server.rows(&json!({"id": job["dataset_id"]}))[..1]), ["setosa"]);
    limit_files(&server, None);
    assert_eq!(server.upload(&large)["rows"], 40_000);
    server.restart();
    assert_eq!(server.all("/v1/datasets").len(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn deletes_make_room_on_a_full_disk() {
    let server = Server::on_sqlite(&[]);
    let trained = server.train(IRIS, json!({}));
    limit_files(&server, Some(3 << 20));
    let fill = |table: &str| {
        let replies = std::iter::repeat_with(|| server.try_upload("", table)).take(1000);
        replies.take_while(|reply| reply.status == 201).map(|reply| reply.json()).collect_vec()
    };
    let table = noise(20_000, 20);
    let large = fill(&table);
    let small = fill(&noise(1000, 20));
    assert!(large.len() >= 2 && !small.is_empty());
    server.try_upload("", &table).refused(507, "disk_full", &["delete a dataset"]);
    let datasets = large.iter().chain(&small).map(|dataset| format!("/v1/datasets/{}", id(dataset)));
    for path in [format!("/v1/jobs/{}", id(&trained.job)), trained.path("")].into_iter().chain(datasets) {
        assert_eq!(server.delete(&path).status, 204);
    }
    assert_eq!(fill(&table).len(), large.len());
}

#[cfg(target_os = "linux")]
#[test]
fn drift_answers_without_the_room_to_store_its_reference() {
    let server = Server::on_sqlite(&[]);
    let trained = server.train(IRIS, json!({})).model;
    let imported = server.post("/v1/models", &trained).json();
    limit_files(&server, Some(64 << 10));
    server.try_upload("", "x,y\n1,a\n").refused(507, "disk_full", &[]);
    assert_eq!(server.get(&format!("/v1/models/{}/drift", id(&imported))).json()["reference"]["rows"], 150);
}
