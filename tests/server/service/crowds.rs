//! Clients that hold a connection or a place without using it cannot shut others out.

use std::io::Read;

use itertools::Itertools;
use serde_json::json;

use super::jobs::endless_job;
use crate::support::host::{begun, rest_of, status_on};
use crate::support::tables::repeated;
use crate::support::{Server, id};

/// No holder is ever let go for its slowness alone, so a test that passes shows that room was made.
const PATIENT: [&str; 2] = ["--client-timeout-s", "100000"];

#[test]
fn idle_connections_and_stalled_requests_make_room_for_health() {
    for start in
        ["", "GET /healthz HTTP/1.1\r\nHo", "POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"]
    {
        let server = Server::with(&[&PATIENT[..], &["--max-connections", "3"]].concat());
        let _held = (0..8).map(|_| begun(&server, start)).collect_vec();
        assert_eq!(server.get("/healthz").status, 200);
    }
}

#[test]
fn a_long_poll_or_a_stream_that_makes_room_ends_in_order() {
    let server = Server::with(&[&PATIENT[..], &["--max-connections", "1"]].concat());
    let job = endless_job(&server, "auto");
    for (rest, accept, ending) in
        [("?wait=60", "*/*", "\"finished_at\":null}"), ("/events", "text/event-stream", "0\r\n\r\n")]
    {
        let held = begun(
            &server,
            format!("GET /v1/jobs/{}{rest} HTTP/1.1\r\nHost: localhost\r\nAccept: {accept}\r\n\r\n", id(&job)),
        );
        assert_eq!(server.get("/healthz").status, 200);
        let reply = rest_of(held);
        assert!(reply.starts_with("HTTP/1.1 200") && reply.ends_with(ending), "{reply}");
    }
}

#[test]
fn a_stalled_batch_loses_its_place_to_one_that_moves() {
    let server = Server::with(&[&PATIENT[..], &["--max-uploads", "1"]].concat());
    let trained = server.train(repeated("x,y / 1,a / 2,b", 10), json!({}));
    let batch = format!("x,padding\n{}", format!("1,{}\n", "p".repeat(1000)).repeat(5000));
    let head = |length: usize, more: &str| {
        format!(
            "POST {} HTTP/1.1\r\nHost: localhost\r\n{more}Content-Length: {length}\r\n\r\n",
            trained.path("/predict")
        )
    };
    let mut not_sending = begun(&server, head(5_000_000, "Expect: 100-continue\r\n"));
    assert_eq!(status_on(&mut not_sending), 100);
    assert_eq!(trained.predict_file("", &batch).status, 200);
    assert!(rest_of(not_sending).contains("request_timeout"));

    let rows = format!("x\n{}", "1\n".repeat(2_500_000));
    let mut not_reading = begun(&server, head(rows.len(), "") + &rows);
    assert_eq!(status_on(&mut not_reading), 200);
    let status = || Some(trained.predict_file("", &batch).status).filter(|&status| status != 429);
    assert_eq!(crate::support::server::eventually(status), 200);
    let mut rest = Vec::new();
    not_reading.read_to_end(&mut rest).unwrap();
    assert!(!rest.ends_with(b"0\r\n\r\n"), "half a reply must not look whole");
}
