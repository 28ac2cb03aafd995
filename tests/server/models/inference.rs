//! The Open Inference Protocol on the wire. tests/clients runs its real clients.

use serde_json::{Value, json};

use crate::support::tables::repeated;
use crate::support::{Server, id};

#[test]
fn json_and_binary_tensors_give_predicts_labels() {
    let server = Server::start();
    let trained = server.train(repeated("x,kind,y / 0.6,a,no / 0.8,a,yes / 0.8,NaN x,no / ,a,no", 10), json!({}));
    assert!(trained.conditions().contains(&"x >= 0.7".to_owned()), "{}", trained.rules());
    let path = format!("/v2/models/{}/infer", id(&trained.model));
    let body = r#"{"id": "7", "extra": 1, "inputs": [
        {"name": "kind", "shape": [3, 1], "datatype": "BYTES", "data": [["a"], ["a"], ["NaN x"]]},
        {"name": "x", "shape": [3], "datatype": "FP32", "data": [0.699999988079071, NaN, 0.8]}]}"#;
    let reply = server.send("POST", &path, &[], body).json();
    assert_eq!(
        (&reply["id"], &reply["model_version"], &reply["outputs"][0]["data"]),
        (&json!("7"), &trained.model["id"], &json!(["yes", "no", "no"]))
    );
    assert_eq!(reply["outputs"][1]["shape"], json!([3, 2]));

    let sized = |name, datatype, size: usize| {
        json!({
            "name": name,
            "shape": [1],
            "datatype": datatype,
            "parameters": {"binary_data_size": size},
        })
    };
    let head = json!({
        "inputs": [sized("x", "FP32", 4), sized("kind", "BYTES", 5)],
        "outputs": [{"name": "label", "parameters": {"binary_data": true}}],
    })
    .to_string();
    let binary = server.send(
        "POST",
        &path,
        &[("inference-header-content-length", &head.len().to_string())],
        [head.as_bytes(), &0.7_f32.to_le_bytes(), b"\x01\0\0\0a"].concat(),
    );
    assert_eq!(&binary.bytes[binary.header("inference-header-content-length").parse().unwrap()..], b"\x03\0\0\0yes");
}

#[test]
fn a_binary_number_is_read_as_its_text_would_be() {
    let server = Server::start();
    let head =
        json!({"inputs": [{"name": "x", "shape": [4], "datatype": "FP64", "parameters": {"binary_data_size": 32}}]})
            .to_string();
    for query in ["missing=-9", "missing=-9&types=x:category"] {
        let dataset = server.try_upload(query, repeated("x,y / 0,a / 2,b / -9,b", 20)).json();
        let path = format!("/v2/models/{}/infer", id(&server.train_on(&dataset, json!({})).model));
        let infer = |values: [f64; 4]| {
            let body = [head.as_bytes(), values.map(f64::to_le_bytes).as_flattened()].concat();
            server.send("POST", &path, &[("inference-header-content-length", &head.len().to_string())], body)
        };
        assert_eq!(infer([-0.0, 2.0, -9.0, f64::NAN]).json()["outputs"][0]["data"], json!(["a", "b", "b", "b"]));
        assert_eq!(infer([f64::INFINITY; 4]).status, if query.contains("category") { 200 } else { 422 });
    }
}

#[test]
fn errors_have_the_protocols_form_and_name_the_input() {
    let server = Server::start();
    let path = format!("/v2/models/{}/infer", id(&server.train(repeated("x,y / 1,a / 2,b", 10), json!({})).model));
    let input = |shape: Value, data: Value| {
        json!({"inputs": [{
            "name": "x",
            "shape": shape,
            "datatype": "FP64",
            "data": data,
        }]})
    };
    for (path, body, status, named) in [
        ("/v2/models/nobody/infer", json!({"inputs": []}), 404, "nobody"),
        (&path, json!({"inputs": []}), 422, "\"x\""),
        (&path, input(json!([1, 2]), json!([1, 2])), 422, "shape"),
        (&path, input(json!([3]), json!([1, 2])), 422, "2 values"),
        (&path, input(json!([1]), json!(["high"])), 422, "high"),
    ] {
        let reply = server.post(path, &body);
        let error: Value = serde_json::from_slice(&reply.bytes).unwrap();
        assert!(
            reply.status == status
                && reply.header("content-type") == "application/json"
                && error["error"].as_str().unwrap().contains(named),
            "{error}"
        );
    }
}

#[test]
fn a_version_can_be_passed_back_even_after_its_alias_has_moved() {
    let server = Server::start();
    let [first, second, stranger] =
        ["a", "b", "c"].map(|label| server.train(repeated(&format!("x,y / 1,{label} / 2,z"), 10), json!({})).model);
    for model in [&first, &second] {
        server.send("PUT", "/v1/aliases/churn", &[], json!({"model_id": model["id"]}).to_string()).json();
    }
    let request = json!({"inputs": [{"name": "x", "shape": [1], "datatype": "FP64", "data": [1]}]});
    assert_eq!(server.get("/v2/models/churn").json()["versions"], json!([second["id"]]));
    for (name, model, label) in [("churn", &first, "a"), ("churn", &second, "b"), (id(&stranger), &stranger, "c")] {
        let path = format!("/v2/models/{name}/versions/{}", id(model));
        let reply = server.post(&format!("{path}/infer"), &request).json();
        assert_eq!((&reply["model_version"], &reply["outputs"][0]["data"]), (&model["id"], &json!([label])));
        assert!(
            server.get(&format!("{path}/ready")).json()["ready"] == true && server.get(&path).json()["name"] == name
        );
    }
    for version in [id(&stranger), "1"] {
        assert_eq!(server.post(&format!("/v2/models/churn/versions/{version}/infer"), &request).status, 404);
    }
}

#[test]
fn half_floats_count_as_their_shortest_decimals_and_an_unknown_datatype_is_refused() {
    let server = Server::start();
    let trained = server.train(repeated("x,y / 0,no / 0,no / 0.2,yes", 10), json!({}));
    assert_eq!(trained.conditions(), ["x >= 0.1"]);
    let path = format!("/v2/models/{}/infer", id(&trained.model));
    // The nearest half floats to 0.1, their neighbours below, and NaN.
    for (datatype, values) in [("FP16", [0x2E66_u16, 0x2E65, 0x7E00]), ("BF16", [0x3DCD, 0x3DCC, 0x7FC0])] {
        let input = json!({"name": "x", "shape": [3], "datatype": datatype, "parameters": {"binary_data_size": 6}});
        let head = json!({"inputs": [input]}).to_string();
        let body = [head.as_bytes(), values.map(u16::to_le_bytes).as_flattened()].concat();
        let reply = server.send("POST", &path, &[("inference-header-content-length", &head.len().to_string())], body);
        assert_eq!(reply.json()["outputs"][0]["data"], json!(["yes", "no", "no"]), "{datatype}");
    }
    let input = |name, datatype| json!({"name": name, "shape": [1], "datatype": datatype, "data": [1]});
    for inputs in [json!([input("x", "NOPE")]), json!([input("x", "FP64"), input("unused", "NOPE")])] {
        let reply = server.post(&path, &json!({"inputs": inputs}));
        assert!(reply.status == 422 && String::from_utf8_lossy(&reply.bytes).contains("NOPE"));
    }
}
