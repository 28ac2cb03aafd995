//! One field says whether a job gave a model that can be used.

use serde_json::{Value, json};

use crate::support::Server;
use crate::support::tables::{LOANS, generated, noise, repeated};

#[test]
fn each_ending_has_its_outcome() {
    let server = Server::start();
    let outcome = |table: &str, request: Value| {
        let job = server.wait(&server.submit(&server.upload(table), request));
        assert!(job["progress"]["proven_optimal"] != true, "{job}");
        job["outcome"].clone()
    };
    assert_eq!(outcome(LOANS, json!({})), "usable");
    for params in [json!({}), json!({"growth": "exact"})] {
        assert_eq!(outcome(LOANS, json!({"time_limit_s": 1e-6, "params": params})), "cut_short");
    }
    assert_eq!(outcome(&repeated("x,y / 1,a / 1,b / 2,a / 2,b", 50), json!({})), "uninformative");
    let test = server.upload(generated(2, 200, 2, |x, _| x[0] < 0.5));
    let request = json!({"evaluation": {"dataset_id": test["id"]}});
    assert_eq!(outcome(&generated(1, 200, 2, |x, _| x[0] > 0.5), request), "uninformative");

    let idle = Server::with(&["--workers", "0"]);
    let waiting = idle.submit(&idle.upload(noise(40, 3)), json!({}));
    assert_eq!(waiting.get("outcome"), Some(&Value::Null));
    assert_eq!(idle.cancel(&waiting)["outcome"], "no_model");
}
