//! Small requests that ask for much. bench/memory.py measures what they take.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::host::gzip;
use crate::support::tables::{noise, repeated};
use crate::support::{Server, Strict, Trained, id};

fn of_many_classes(server: &Server) -> Trained<'_> {
    let rows = (0..300).map(|row| format!("{0},class_{0}", row % 100)).join("\n");
    server.train(format!("x,y\n{rows}"), json!({"algorithm": "hypercube"}))
}

#[test]
fn blank_lines_count_as_rows() {
    let server = Server::with(&["--max-rows", "1000"]);
    let trained = server.train(repeated("x,y / 1,a / 2,b", 10), json!({}));
    let blank_lines = "\n".repeat(100_000);
    let one_column = gzip(format!("x\n{blank_lines}1\n"));
    trained.predict_file("", &one_column).refused(422, "too_many_rows", &["1000"]);
    server.try_upload("", &one_column).refused(422, "too_many_rows", &["1000"]);

    // With more columns they are no rows, and only a CSV reply has a line for each.
    let two_columns = format!("x,other\n{blank_lines}1,2\n");
    assert_eq!(trained.predict_file("", &two_columns).json()["predictions"].items().len(), 1);
    let as_csv = server.send("POST", &trained.path("/predict"), &[("accept", "text/csv")], two_columns);
    as_csv.refused(422, "too_many_rows", &["1000"]);
}

#[test]
fn a_long_reply_is_streamed_and_a_fault_in_the_last_row_still_fails_the_request() {
    let server = Server::start();
    let trained = of_many_classes(&server);
    let file = format!("x\n{}\n", (0..1500).map(|row| row % 100).join("\n"));
    let reply = trained.predict_file("explain=true", &file);
    assert_eq!(reply.header("transfer-encoding"), "chunked");
    let alone = trained.try_predict("explain=true", [json!({"x": 99})]).json();
    let streamed = reply.json();
    assert_eq!(
        (streamed["predictions"].items().len(), &streamed["predictions"][1499]),
        (1500, &alone["predictions"][0])
    );
    trained.predict_file("", file + "many\n").refused(422, "not_a_number", &["many"]);
}

#[test]
fn long_tensors_are_streamed_in_json_and_in_binary() {
    let server = Server::start();
    let trained = of_many_classes(&server);
    let rows = 11_000;
    let data = (0..rows).map(|row| row % 100).collect_vec();
    let request = json!({
        "inputs": [{"name": "x", "shape": [rows], "datatype": "INT8", "data": data}],
        "outputs": [{"name": "probabilities", "parameters": {"binary_data": true}}, {"name": "label"}],
    });
    let reply = server.post(&format!("/v2/models/{}/infer", id(&trained.model)), &request);
    let (head, tensor) = reply.bytes.split_at(reply.header("inference-header-content-length").parse().unwrap());
    let head: Value = serde_json::from_slice(head).unwrap();
    assert_eq!(head["outputs"][1]["data"][rows - 1], "class_99");
    assert_eq!([head["outputs"][0]["parameters"]["binary_data_size"].number() as usize, tensor.len()], [800 * rows; 2]);
    let last = tensor[800 * (rows - 1)..].as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)).collect_vec();
    let alone = &trained.predict([json!({"x": 99})])[0]["probabilities"];
    assert_eq!(last, alone.as_object().unwrap().values().map(Strict::number).collect_vec());
}

#[test]
fn a_small_model_with_a_huge_text_predicts_and_is_not_written_out() {
    let server = Server::start();
    let name = "n".repeat(100_000);
    let mut document = server.train(repeated(&format!("{name},y / 1,a / 2,b / 3,c"), 10), json!({})).model;
    let attributes = (0..1000).map(|at| json!({"when": {"from": at}, "points": [at]})).collect_vec();
    let characteristic = |class| json!({"class": class, "column": name, "attributes": attributes});
    document["definition"]["rule"]["card"]["characteristics"] = json!(["a", "b", "c"].map(characteristic));
    let imported = Trained { server: &server, job: Value::Null, model: server.post("/v1/models", &document).json() };
    for rest in
        ["/rules", "/rules?format=json", "/export?format=network", "/export?format=onnx", "/export?format=sql&table=t"]
    {
        imported.get(rest).refused(422, "export_too_large", &["MB"]);
    }
    let rows = [json!({name: 1})];
    imported.try_predict("explain=true", &rows).refused(422, "export_too_large", &["MB"]);
    assert_eq!((imported.labels(&rows).len(), imported.get("/export").status), (1, 200));
}

#[test]
fn a_document_of_too_many_values_is_refused_before_it_is_parsed() {
    let server = Server::start();
    let document = format!("{{\"definition\": [{}0]}}", "0,".repeat(3_000_000));
    for path in ["/v1/models", "/v1/jobs"] {
        server.send("POST", path, &[], &document).refused(413, "body_too_large", &["values"]);
    }
}

#[test]
fn a_page_of_long_rows_ends_early_and_the_pages_hold_every_row() {
    let server = Server::start();
    let cell = |row: usize| {
        format!("{}{}", ["long", "wide"][row % 2], "w".repeat(if row.is_multiple_of(3) { 100_000 } else { row }))
    };
    let dataset = server.upload(format!("note,n\n{}", (0..400).map(|row| format!("{},{row}", cell(row))).join("\n")));
    let first = server.get(&format!("/v1/datasets/{}/rows?limit=400", id(&dataset))).json();
    assert!(first["next"].number() == first["results"].items().len() as f64 && first["next"].number() < 400.0);
    assert!(server.rows(&dataset) == (0..400).map(|row| json!({"note": cell(row), "n": row})).collect_vec());
}

#[test]
fn a_page_of_large_items_ends_early_and_the_pages_hold_every_item() {
    let server = Server::start();
    let header = (0..4).map(|column| format!("{column}{}", "n".repeat(900_000))).join(",");
    let ids = [(); 3].map(|()| server.upload(format!("{header}\n1,2,3,4\n5,6,7,8\n"))["id"].take());
    assert!(server.get("/v1/datasets").json()["results"].items().len() < 3);
    assert_eq!(server.all("/v1/datasets").iter().map(|dataset| dataset["id"].clone()).collect_vec(), ids);
}

#[test]
fn an_evaluation_too_large_for_memory_is_refused() {
    let mut server = Server::start();
    let path = server.train(repeated("x0,y / 0.1,yes / 0.9,no", 10), json!({})).path("/evaluate");
    let dataset = server.upload(noise(100_000, 1));
    server.flags = vec!["--job-memory-mb=1".to_owned()];
    server.restart();
    server.post(&path, &json!({"dataset_id": dataset["id"]})).refused(422, "job_too_large", &["--job-memory-mb"]);
}

#[test]
fn sparse_json_that_makes_a_large_table_needs_a_large_place() {
    let server = Server::with(&["--max-uploads", "1", "--max-body-mb", "20"]);
    let trained = server.train(repeated("x,y / 1,a / 2,b", 10), json!({}));
    let wide = (0..1000).map(|column| format!("\"c{column}\":1")).join(",");
    let sparse = |rows: usize| format!("{{\"x\":1,{wide}}}\n{}", "{\"x\":2}\n".repeat(rows));
    for rows in [500, 10_000] {
        assert_eq!(trained.predict_file("", sparse(rows)).json()["predictions"].items().len(), rows + 1);
        assert_eq!(server.upload(sparse(rows))["rows"], rows + 1);
    }
    trained.predict_file("", sparse(30_000)).refused(413, "body_too_large", &["20 MB"]);
    server.try_upload("", sparse(30_000)).refused(413, "body_too_large", &["20 MB"]);
}
