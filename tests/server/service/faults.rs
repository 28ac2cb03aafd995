//! Nothing lost and nothing hung.

use std::io::{Read, Write};
use std::process::Command;

use itertools::Itertools;
use rustix::process::Signal;
use serde_json::json;
use tempfile::TempDir;

use super::jobs::endless_job;
use crate::support::host::{connect, execute, rest_of, signal};
use crate::support::server::{eventually, program};
use crate::support::tables::{IRIS, noise};
use crate::support::{Server, Strict, id};

/// The processes that are alive, each with its parent.
fn processes() -> Vec<(u32, u32)> {
    let listed =
        String::from_utf8(Command::new("ps").args(["-A", "-o", "pid=,ppid=,stat="]).output().unwrap().stdout).unwrap();
    let alive = listed
        .lines()
        .filter_map(|line| line.split_whitespace().collect_tuple())
        .filter(|(_, _, state): &(&str, &str, &str)| !state.starts_with('Z'));
    alive.map(|(own, parent, _)| (own.parse().unwrap(), parent.parse().unwrap())).collect()
}

fn cbc_children(server: &Server) -> Vec<u32> {
    eventually(|| {
        Some(
            processes()
                .into_iter()
                .filter(|(_, parent)| *parent == server.process.id())
                .map(|(own, _)| own)
                .collect_vec(),
        )
        .filter(|children| children.len() == 2)
    })
}

#[test]
fn a_killed_server_runs_its_jobs_again_but_not_for_ever() {
    let mut server = Server::with(&["--workers", "1"]);
    let endless = endless_job(&server, "auto");
    let waiting = server.submit(&server.upload(IRIS), json!({}));
    for attempt in 2..=5 {
        server.restart();
        eventually(|| (server.job(&endless)["attempts"] == attempt).then_some(()));
        let events = eventually(|| {
            Some(server.all(&format!("/v1/jobs/{}/events", id(&endless)))).filter(|events| !events.is_empty())
        });
        assert!(server.job(&endless)["attempts"] == attempt && events[0]["seq"].number() > 1e6);
    }
    server.restart();
    assert_eq!(
        (&server.wait(&waiting)["status"], &server.wait(&endless)["error"]["code"]),
        (&json!("succeeded"), &json!("interrupted"))
    );
}

#[test]
fn sigterm_ends_streams_and_puts_running_jobs_back_as_often_as_it_comes() {
    let mut server = Server::start();
    let job = endless_job(&server, "auto");
    for attempt in 1..=6 {
        let claimed = eventually(|| Some(server.job(&job)).filter(|job| job["status"] != "queued"));
        assert!(claimed["status"] == "running" && claimed["attempts"] == attempt, "attempt {attempt}: {claimed}");
        let mut stream = connect(&server);
        write!(
            stream,
            "GET /v1/jobs/{}/events HTTP/1.1\r\nHost: localhost\r\nAccept: text/event-stream\r\n\r\n",
            id(&job)
        )
        .unwrap();
        stream.read_exact(&mut [0; 12]).unwrap();
        signal(server.process.id(), Signal::TERM);
        let streamed = rest_of(stream);
        assert!(
            server.process.wait().unwrap().success()
                && streamed.ends_with("0\r\n\r\n")
                && !streamed.contains("event: end")
        );
        server.restart();
    }
    assert!(server.job(&job).member("finished_at").is_null());
}

#[test]
fn a_stopping_server_does_not_start_the_job_that_it_has_put_back() {
    let mut server = Server::on_sqlite(&["--max-queued", "10000"]);
    let dataset = server.upload(noise(300, 30));
    // Workers pass over these one by one, so the idle worker is still looking when the signal comes.
    execute(
        &server,
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
         INSERT INTO jobs (id, dataset_id, request, report, created_at)
         SELECT n, id, '{\"from_a_later_version\": true}', '{}', created_at FROM numbers, datasets",
    );
    let job = server.submit(&dataset, json!({"algorithm": "hyperplane", "time_limit_s": 600}));
    eventually(|| (server.job(&job)["status"] == "running").then_some(()));
    signal(server.process.id(), Signal::TERM);
    assert!(server.process.wait().unwrap().success());
    assert_eq!(server.log().matches("job started").count(), 1);
}

#[test]
fn a_dead_cbc_child_costs_only_its_job() {
    let server = Server::start();
    let job = endless_job(&server, "milp");
    signal(cbc_children(&server)[0], Signal::KILL);
    assert_eq!(server.wait(&job)["error"]["code"], "solver_failed");
    assert_eq!(server.train(IRIS, json!({})).job["status"], "succeeded");
}

#[test]
fn no_cbc_child_outlives_the_server() {
    let mut server = Server::start();
    endless_job(&server, "milp");
    let children = cbc_children(&server);
    server.kill();
    eventually(|| processes().iter().all(|(own, _)| !children.contains(own)).then_some(()));
}

#[test]
fn a_model_that_cannot_be_stored_fails_its_job_and_leaves_no_half() {
    let server = Server::on_sqlite(&[]);
    execute(&server, "CREATE TRIGGER refuse BEFORE INSERT ON job_events BEGIN SELECT RAISE(ABORT, 'refused'); END");
    let job = server.wait(&server.submit(&server.upload(IRIS), json!({})));
    assert!(
        job["status"] == "failed" && job.member("model_id").is_null() && server.all("/v1/models").is_empty(),
        "{job}"
    );
}

#[test]
fn a_second_server_and_a_newer_database_are_refused() {
    let mut server = Server::on_sqlite(&[]);
    let refusal = |server: &Server| {
        let run =
            program().args(["serve", "--listen", "127.0.0.1:0", "--data-dir"]).arg(server.data_dir()).output().unwrap();
        assert!(!run.status.success());
        String::from_utf8(run.stderr).unwrap()
    };
    assert!(refusal(&server).contains("another server is using it"));
    server.kill();
    execute(
        &server,
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (9999, \
         'later', 1, x'00', 0)",
    );
    assert!(refusal(&server).contains("newer version"));
}

#[test]
fn a_backup_taken_while_serving_is_a_data_folder() {
    let server = Server::on_sqlite(&[]);
    let trained = server.train(IRIS, json!({}));
    endless_job(&server, "auto");
    let copy = TempDir::new().unwrap();
    let back_up = || {
        let mut command = program();
        command.env("HYPERPLAIN_DATABASE_URL", "postgres://unused");
        command.arg("backup").arg(copy.path().join("data")).arg("--data-dir").arg(server.data_dir()).output().unwrap()
    };
    let first = back_up();
    assert!(first.status.success() && String::from_utf8(first.stderr).unwrap().contains("not PostgreSQL"));
    assert!(String::from_utf8(back_up().stderr).unwrap().contains("already holds a database"));
    let restored = Server::in_folder(copy, &[]);
    assert_eq!((restored.trained(trained.job.clone()).rules(), restored.all("/v1/jobs").len()), (trained.rules(), 2));
}

#[test]
fn a_retry_returns_the_first_answer_even_after_a_restart() {
    let mut server = Server::start();
    let send =
        |server: &Server, path: &str, body: &str| server.send("POST", path, &[("idempotency-key", "\"once\"")], body);
    let dataset = std::thread::scope(|scope| {
        let racing = [(); 4].map(|()| scope.spawn(|| send(&server, "/v1/datasets", IRIS).json()));
        racing.map(|upload| upload.join().unwrap()).into_iter().all_equal_value().unwrap()
    });
    let request = |seed: u8| json!({"dataset_id": dataset["id"], "target": "species", "seed": seed}).to_string();
    let job = send(&server, "/v1/jobs", &request(1)).json();
    server.restart();
    assert_eq!(
        (send(&server, "/v1/datasets", IRIS).json(), &send(&server, "/v1/jobs", &request(1)).json()["id"]),
        (dataset.clone(), &job["id"])
    );
    for (path, body) in
        [("/v1/jobs", &*request(2)), ("/v1/datasets", "x,y\n1,a\n"), ("/v1/datasets?header=false", IRIS)]
    {
        send(&server, path, body).refused(422, "idempotency_key_reused", &["Idempotency-Key"]);
    }
    assert_eq!([server.all("/v1/datasets").len(), server.all("/v1/jobs").len()], [1, 1]);
}

#[test]
fn what_is_full_says_when_to_come_back() {
    let server = Server::with(&["--workers", "1", "--max-queued", "1", "--max-uploads", "1"]);
    endless_job(&server, "auto");
    let dataset = server.upload(IRIS);
    server.submit(&dataset, json!({}));
    let refused = server.try_submit(&dataset, json!({}));
    refused.refused(429, "queue_full", &["1"]);
    assert_eq!(refused.header("retry-after"), "1");

    let announce = || {
        let mut stream = connect(&server);
        write!(
            stream,
            "POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 5000000\r\n\r\n"
        )
        .unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        (stream, String::from_utf8_lossy(&status[9..]).into_owned())
    };
    let first = announce();
    assert_eq!([&first.1, &announce().1], ["100", "429"]);
    drop(first);
    eventually(|| (announce().1 == "100").then_some(()));
}

#[test]
fn a_job_too_large_for_memory_is_refused() {
    let server = Server::with(&["--job-memory-mb", "40"]);
    server.try_submit(&server.upload(noise(40_000, 10)), json!({})).refused(
        422,
        "job_too_large",
        &["40 MB", "--job-memory-mb"],
    );
    assert_eq!(server.train(IRIS, json!({})).job["status"], "succeeded");
}

#[test]
fn a_client_that_stalls_is_let_go() {
    let server = Server::with(&["--client-timeout-s", "1"]);
    let [in_the_head, in_the_body] = [
        "POST /v1/datasets HTTP/1.1\r\nHo",
        "POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nx,y",
    ]
    .map(|start| {
        let mut stream = connect(&server);
        stream.write_all(start.as_bytes()).unwrap();
        stream
    });
    assert_eq!(rest_of(in_the_head), "");
    assert!(rest_of(in_the_body).contains("request_timeout"));
}

#[test]
fn a_warm_model_predicts_without_the_database_and_a_cold_one_is_loaded_again() {
    let server = Server::on_sqlite(&["--model-cache-mb", "0"]);
    let first = server.train(IRIS, json!({}));
    let second = server.train(IRIS, json!({"algorithm": "hypercube"}));
    let row = &first.training_rows()[..1];
    assert_eq!([first.labels(row), second.labels(row)].concat(), ["setosa"; 2]);
    execute(&server, "ALTER TABLE models RENAME TO out_of_reach");
    assert_eq!(second.labels(row), ["setosa"]);
    let failed = first.try_predict("", row);
    failed.refused(500, "internal_error", &["X-Request-Id"]);
    assert!(
        server.log().lines().any(|line| line.contains(failed.header("x-request-id")) && line.contains("no such table"))
    );
}

#[test]
fn a_stored_model_of_a_later_format_is_refused_by_its_version() {
    let mut server = Server::on_sqlite(&[]);
    let path = server.train(IRIS, json!({})).path("/predict");
    execute(&server, "UPDATE models SET definition = json_set(definition, '$.format_version', 99)");
    server.restart();
    server.post(&path, &json!({"rows": []})).refused(422, "unsupported_format_version", &["version 99"]);
}
