use itertools::Itertools;
use serde_json::json;

use crate::support::tables::{IRIS, repeated};
use crate::support::{Server, Strict, id};

#[test]
fn an_upload_says_what_it_read_and_gives_the_rows_back() {
    let server = Server::start();
    let reply = server.try_upload("name=pets", " age ,kind\n3,cat\n,dog\n1.5,\n");
    let dataset = reply.json();
    assert_eq!((reply.status, reply.header("location")), (201, &*format!("/v1/datasets/{}", id(&dataset))));
    assert_eq!((&dataset["name"], &dataset["rows"]), (&json!("pets"), &json!(3)));
    assert_eq!(
        dataset["columns"][0],
        json!({"name": "age", "type": "number", "missing": 1, "constant": false, "min": 1.5, "max": 3})
    );
    assert_eq!((&dataset["columns"][1]["type"], &dataset["columns"][1]["missing"]), (&json!("category"), &json!(1)));
    assert_eq!(server.get(reply.header("location")).json(), dataset);
    assert_eq!(
        json!(server.rows(&dataset)),
        json!([{"age": 3, "kind": "cat"}, {"age": null, "kind": "dog"}, {"age": 1.5, "kind": null}])
    );
}

#[test]
fn a_form_upload_takes_the_files_name() {
    let server = Server::start();
    let form = |field: &str| {
        format!(
            "--cut\r\nContent-Disposition: form-data; name=\"{field}\"; \
             filename=\"iris.csv\"\r\n\r\n{IRIS}\r\n--cut--\r\n"
        )
    };
    let send =
        |body| server.send("POST", "/v1/datasets", &[("content-type", "multipart/form-data; boundary=cut")], body);
    let dataset = send(form("file")).json();
    assert_eq!((&dataset["name"], &dataset["rows"]), (&json!("iris.csv"), &json!(150)));
    send(form("table")).refused(422, "unknown_field", &["table", "file"]);
}

#[test]
fn rows_come_back_in_order_across_chunks_and_pages() {
    let server = Server::start();
    let dataset = server
        .upload(format!("n,parity\n{}", (0..140_000).map(|n| format!("{n},{}\n", ["even", "odd"][n % 2])).join("")));
    let page = server.get(&format!("/v1/datasets/{}/rows?after=65535&limit=2", id(&dataset))).json();
    assert_eq!(
        page,
        json!({"results": [{"n": 65535, "parity": "odd"}, {"n": 65536, "parity": "even"}], "next": 65537})
    );
    let last = server.get(&format!("/v1/datasets/{}/rows?after=139999", id(&dataset))).json();
    assert_eq!(last, json!({"results": [{"n": 139999, "parity": "odd"}], "next": null}));
}

#[test]
fn lists_page_in_either_order() {
    let server = Server::start();
    let ids = (0..3).map(|_| server.upload(IRIS)["id"].clone()).collect_vec();
    let first = server.get("/v1/datasets?limit=2").json();
    let second = server.get(&format!("/v1/datasets?limit=2&after={}", first["next"])).json();
    assert_eq!(
        [&first["results"][0]["id"], &first["results"][1]["id"], &second["results"][0]["id"]],
        [&ids[0], &ids[1], &ids[2]]
    );
    assert!(second.member("next").is_null());
    assert_eq!(server.get("/v1/datasets?order=newest").json()["results"][0]["id"], ids[2]);
}

#[test]
fn a_bad_file_is_refused_by_its_cause_and_stores_nothing() {
    let server = Server::start();
    let numbers = (1..=30).map(|n| format!("{n}.5,a\n")).join("");
    for (query, file, code, named) in [
        ("", String::new(), "empty_table", &["empty"][..]),
        ("", "a,b\n".to_owned(), "empty_table", &["no rows"]),
        ("", "a,b\r\n1,x\r\n\r\n2,y,3\r\n4,z\r\n".to_owned(), "ragged_line", &["Line 4", "3 cells", "bad_rows=skip"]),
        ("", format!("dose,y\n{numbers}lots,b\n"), "not_a_number", &["Line 32", "dose", "lots", "types"]),
        ("types=y:number", "x,y\n1,a\n".to_owned(), "not_a_number", &["Line 2", "\"a\""]),
        ("types=z:number", "x,y\n1,a\n".to_owned(), "unknown_column", &["\"z\""]),
        ("", "x,y\n1,\"a\n2,b\n3,c\n".to_owned(), "malformed_csv", &["Line 2", "quote"]),
        ("delimeter=;", IRIS.to_owned(), "unknown_field", &["delimeter"]),
        ("bad_rows=ignore", IRIS.to_owned(), "invalid_parameter", &["bad_rows", "skip"]),
    ] {
        server.try_upload(query, file).refused(422, code, named);
    }
    assert!(server.all("/v1/datasets").is_empty());
}

#[test]
fn a_model_outlives_its_dataset_and_its_job() {
    let mut server = Server::start();
    let dataset = server.upload(repeated("colour,y / red,p / blue,n", 10));
    let job = server.train_on(&dataset, json!({})).job;
    for path in [format!("/v1/datasets/{}", id(&dataset)), format!("/v1/jobs/{}", id(&job))] {
        assert_eq!(server.delete(&path).status, 204);
        server.get(&path).refused(404, "not_found", &[]);
        server.delete(&path).refused(404, "not_found", &[]);
    }
    server.restart();
    let trained = server.trained(job);
    assert_eq!(trained.labels(json!([{"colour": "red"}, {"colour": "blue"}])), ["p", "n"]);
    assert_eq!(server.all("/v1/models"), std::slice::from_ref(&trained.model));
    assert_eq!(server.delete(&trained.path("")).status, 204);
    trained.try_predict("", json!([])).refused(404, "not_found", &[id(&trained.model)]);
}

#[test]
fn wrong_routes_methods_and_ids_are_problems_too() {
    let server = Server::start();
    server.get("/v1/nothing").refused(404, "not_found", &["/v1/nothing"]);
    server.get("/v1/jobs/not-an-id").refused(404, "not_found", &["not-an-id"]);
    let reply = server.delete("/v1/datasets");
    reply.refused(405, "method_not_allowed", &["DELETE"]);
    assert!(reply.header("allow").contains("POST"));
    server.send("POST", "/v1/jobs", &[], "{\"target\": ").refused(400, "malformed_request", &["JSON"]);
}
