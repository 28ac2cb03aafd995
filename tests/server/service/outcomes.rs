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
    let request = json!({"features": ["x"], "params": {"required": ["x"]}});
    assert_eq!(outcome(&repeated("x,y / 1,a / 1,b", 10), request), "no_model");

    let running = server.submit(&server.upload(noise(400, 30)), json!({"algorithm": "hyperplane"}));
    assert_eq!(running.get("outcome"), Some(&Value::Null));
    server.cancel(&running);
}
