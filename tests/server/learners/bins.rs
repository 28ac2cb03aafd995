//! The checks on a modeller's own ranges.

use serde_json::{Value, json};

use crate::support::Server;
use crate::support::tables::LOANS;

#[test]
fn bins_that_make_no_ranges_are_refused_by_their_fault() {
    let server = Server::start();
    let dataset = server.upload(LOANS);
    let with = |bins: Value, more: Value| {
        let mut request = json!({"algorithm": "additive", "bins": bins});
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        server.try_submit(&dataset, request)
    };
    let ordered = json!({"ordered": {"housing": ["owns", "mortgage", "other", "rents"]}});
    for (bins, more, named) in [
        (json!({"income": []}), json!({}), "empty"),
        (json!({"income": [2, 1]}), json!({}), "1 follows 2"),
        (json!({"income": [["a"]]}), json!({}), "holds numbers"),
        (json!({"income": Vec::from_iter(0..100)}), json!({}), "101 ranges"),
        (json!({"inquiries": [-7, 3]}), json!({"special_values": [-7]}), "special value"),
        (json!({"applied": [3]}), json!({}), "holds dates"),
        (json!({"applied": ["03/04/2023"]}), json!({}), "as a date"),
        (json!({"applied": ["2023-04-03T10:00:00"]}), json!({}), "time of day"),
        (json!({"housing": [1]}), json!({}), "holds levels"),
        (json!({"housing": [[]]}), json!({}), "no level"),
        (json!({"housing": [["boat"]]}), json!({}), "no level \"boat\""),
        (json!({"housing": [["NA"]]}), json!({}), "missing value"),
        (json!({"housing": [["rents"], ["owns", "RENTS"]]}), json!({}), "\"rents\" is listed twice"),
        (json!({"housing": [["owns", "other"], ["mortgage", "rents"]]}), ordered.clone(), "not neighbours"),
        (json!({"housing": [["owns"], ["rents"]]}), ordered, "each needs a group"),
        (json!({"income": [1], "inquiries": [1]}), json!({"params": {"max_terms": 1}}), "max_terms is 1"),
        (json!({"income": [1]}), json!({"algorithm": "cpnet"}), "only the algorithm additive"),
    ] {
        with(bins, more).refused(422, "invalid_parameter", &["bins", named]);
    }
    for (column, more) in [("incme", json!({})), ("outcome", json!({})), ("income", json!({"exclude": ["income"]}))] {
        with(json!({column: [1]}), more).refused(422, "unknown_column", &["bins", column]);
    }
    let parent = server.train_on(&dataset, json!({"algorithm": "additive", "params": {"max_terms": 1}}));
    with(json!({"income": [1]}), json!({"refit": parent.model["id"]})).refused(
        422,
        "invalid_parameter",
        &["bins", "refit"],
    );
    with(Value::Null, json!({"params": {"max_ranges": 1}})).refused(
        422,
        "invalid_parameter",
        &["max_ranges", "2 to 100"],
    );
    with(json!({"applied": ["2023-06-01"], "housing": [["Rents"], ["owns"]]}), json!({})).json();
}
