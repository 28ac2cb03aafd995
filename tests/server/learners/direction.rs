//! Settings that would do the opposite with the other class as the positive one.

use serde_json::json;

use crate::support::Server;
use crate::support::tables::{applications, repeated, to_csv};

#[test]
fn a_direction_needs_a_class_that_is_named_or_that_the_labels_settle() {
    let server = Server::start();
    let table = to_csv(&applications(500, 1));
    let dataset = server.upload(&table);
    let settled = server.upload(table.replace("bad", "yes").replace("good", "no"));
    let guessed = server.train_on(&dataset, json!({"algorithm": "additive"}));
    for mut request in [
        json!({"decision": {"min_sensitivity": 0.9}}),
        json!({"scaling": {"points": 600, "odds": 20, "double": 20}}),
        json!({"params": {"monotone": {"bureau": "decreasing"}}}),
        json!({"unknown": "riskiest"}),
    ] {
        server.train_on(&settled, request.clone());
        for refit in [json!(null), guessed.model["id"].clone()] {
            request["refit"] = refit;
            request["positive_class"] = json!(null);
            let named = ["positive_class", "\"bad\" or \"good\""];
            server.try_submit(&dataset, request.clone()).refused(422, "invalid_parameter", &named);
            request["positive_class"] = json!("bad");
            server.train_on(&dataset, request.clone());
        }
    }
    let adjust = |class: Option<&str>| {
        guessed.try_adjust(json!({"decision": {"min_sensitivity": 0.9}, "positive_class": class}))
    };
    adjust(None).refused(422, "invalid_parameter", &["positive_class", "`decision`"]);
    adjust(Some("good")).refused(422, "invalid_parameter", &["do not count toward \"good\""]);
    assert_eq!(adjust(Some("bad")).json()["request"]["positive_class"], "bad");
}

#[test]
fn the_rarer_class_is_the_lighter_one() {
    let server = Server::start();
    let table = repeated("x,w,y / 1,19.5,kept / 2,1,lapsed / 3,1,lapsed", 10);
    assert_eq!(server.train(&table, json!({"weight_column": "w"})).model["positive_class"], "lapsed");
    assert_eq!(server.train(&table, json!({"exclude": ["w"]})).model["positive_class"], "kept");
}
