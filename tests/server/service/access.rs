//! Who is let in, and what an operator sees.

use serde_json::{Value, json};

use crate::support::server::program;
use crate::support::tables::IRIS;
use crate::support::{Server, id};

const FULL: &str = "full-key-0123456789";
const PREDICT: &str = "predict-key-0123456789";

#[test]
fn a_predict_key_only_predicts_and_no_key_is_logged() {
    let mut server = Server::start();
    let (model, row) = {
        let trained = server.train(IRIS, json!({}));
        (trained.path(""), json!({"rows": &trained.training_rows()[..1]}).to_string())
    };
    server.flags = ["--api-key", FULL, "--predict-key", PREDICT, "--log", "trace"].map(String::from).into();
    server.restart();
    let send = |method, path: &str, key: &str| {
        server.send(
            method,
            path,
            &[("authorization", &format!("Bearer {key}"))],
            if method == "POST" { &*row } else { "" },
        )
    };
    let predict = format!("{model}/predict");
    assert_eq!(
        [send("POST", &predict, FULL).status, send("POST", &predict, PREDICT).status, send("GET", &model, FULL).status],
        [200; 3]
    );
    for (method, path) in [("GET", &*model), ("DELETE", &model), ("GET", "/v1/datasets"), ("GET", "/metrics")] {
        send(method, path, PREDICT).refused(403, "forbidden", &["only predict"]);
        send(method, path, &FULL[1..]).refused(401, "unauthorized", &["not known"]);
        assert_eq!(server.send(method, path, &[], []).header("www-authenticate"), "Bearer");
    }
    assert_eq!(send("GET", &model.replace("v1", "v2"), PREDICT).status, 200);
    assert!(
        ["/healthz", "/readyz", "/v2/health/ready", "/", "/docs"].iter().all(|path| server.get(path).status == 200)
    );
    assert!(!server.log().contains("0123456789"));
}

#[test]
fn an_open_address_needs_a_key_or_an_explicit_flag() {
    for (flags, named) in [
        (&["--listen", "0.0.0.0:0"][..], "--allow-unauthenticated"),
        (&["--listen", "127.0.0.1:0", "--api-key", "short"], "16"),
    ] {
        let folder = tempfile::TempDir::new().unwrap();
        let run = program().args(flags).current_dir(&folder).output().unwrap();
        assert!(!run.status.success() && String::from_utf8(run.stderr).unwrap().contains(named));
    }
}

#[test]
fn without_keys_no_foreign_page_can_drive_the_server() {
    let server = Server::with(&["--allow-host", "models.internal"]);
    let upload = |name, value: &str| server.send("POST", "/v1/datasets", &[(name, value)], IRIS);
    for origin in ["https://evil.example", "null", "http://127.0.0.1:1"] {
        upload("origin", origin).refused(403, "foreign_origin", &["--cors-origin"]);
    }
    for host in ["evil.example:8080", "localhost.evil.example"] {
        upload("host", host).refused(403, "foreign_host", &["--allow-host"]);
    }
    assert!(server.all("/v1/datasets").is_empty());
    let own = upload("origin", &server.url);
    assert_eq!((own.status, own.header("access-control-allow-origin")), (201, ""));
    assert_eq!([upload("host", "localhost:8080").status, upload("host", "models.internal").status], [201; 2]);
}

#[test]
fn cors_opens_only_to_the_sites_named() {
    let server = Server::with(&["--cors-origin", "https://app.example", "--api-key", FULL]);
    let preflight = |origin| {
        server
            .send("OPTIONS", "/v1/jobs", &[("origin", origin), ("access-control-request-method", "POST")], [])
            .header("access-control-allow-origin")
            .to_owned()
    };
    assert_eq!([preflight("https://app.example"), preflight("https://evil.example")], ["https://app.example", ""]);
}

#[test]
fn metrics_and_logs_follow_the_work() {
    let server = Server::start();
    let trained = server.train(IRIS, json!({}));
    trained.predict(trained.training_rows());
    let traced = server.send("GET", "/v1/nothing%0Ahere", &[("x-request-id", "trace-7")], []);
    assert_eq!(traced.header("x-request-id"), "trace-7");
    let metrics = crate::support::server::eventually(|| {
        Some(server.get("/metrics").text()).filter(|metrics| metrics.contains("hyperplain_jobs_running 0"))
    });
    for line in [
        "hyperplain_predictions_total 150",
        "hyperplain_jobs_total{outcome=\"succeeded\"} 1",
        "hyperplain_jobs_queued 0",
        "hyperplain_http_requests_total{method=\"POST\",route=\"/v1/models/{id}/predict\",status=\"200\"} 1",
        "hyperplain_http_request_duration_seconds_count{route=\"/v1/jobs\"} 1",
    ] {
        assert!(metrics.lines().any(|other| other == line), "{line} in {metrics}");
    }
    let log: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        log.iter().any(|line| line["request_id"] == "trace-7" && line["status"] == 404)
            && log.iter().any(|line| line["job"] == id(&trained.job))
    );
}

#[test]
fn the_health_command_says_whether_the_server_is_up() {
    let mut server = Server::start();
    let is_healthy = |url: &str| {
        program()
            .arg("health")
            .env("HYPERPLAIN_LISTEN", url.trim_start_matches("http://"))
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(is_healthy(&server.url));
    server.kill();
    assert!(!is_healthy(&server.url));
}
