//! Codings, charsets, Accept and early refusals. tests/clients puts a real proxy in front.

use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::support::host::{begun, gzip, status_on};
use crate::support::tables::{IRIS, repeated};
use crate::support::{Server, id};

#[test]
fn a_refusal_reaches_a_client_that_sends_its_whole_body_first() {
    let server = Server::with(&["--max-body-mb", "10"]);
    let body = vec![b'1'; 30 << 20];
    for (path, status) in [("/v1/datasets?no_such=1", 422), ("/v1/datasets", 413), ("/v1/models/nobody/predict", 404)] {
        let mut stream = begun(
            &server,
            format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n", body.len()),
        );
        stream.write_all(&body).unwrap();
        assert_eq!(status_on(&mut stream), status);
    }
}

#[test]
fn a_compressed_body_is_the_same_request_within_the_same_limits() {
    let server = Server::with(&["--max-body-mb", "1"]);
    let trained = server.train(repeated("x,y / 1,a / 2,b", 10), json!({}));
    let path = trained.path("/predict");
    let request = json!({"rows": [{"x": 2, "key": "k1"}], "id_column": "key"}).to_string();
    let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    deflater.write_all(request.as_bytes()).unwrap();
    let send = |coding, body: &[u8]| server.send("POST", &path, &[("content-encoding", coding)], body);
    let plain = send("utf-8", request.as_bytes()).json();
    assert_eq!(plain["predictions"][0]["id"], "k1");
    for coding in ["gzip", "GZIP", "x-gzip", "identity"] {
        assert_eq!(send(coding, &gzip(&request)).json(), plain, "{coding}");
    }
    assert_eq!(send("deflate", &deflater.finish().unwrap()).json(), plain);
    let members = [gzip("x\n1\n"), gzip("2\n2\n")].concat();
    assert_eq!(send("gzip", &members).json()["predictions"].as_array().unwrap().len(), 3);
    send("gzip", &[gzip("x\n1\n"), b"2\n2\n".into()].concat()).refused(400, "malformed_request", &["unpacked"]);
    send("br", b"anything").refused(415, "unsupported_encoding", &["br", "gzip"]);
    send("gzip", &gzip(vec![b' '; 2 << 20])).refused(413, "body_too_large", &["1 MB"]);
    let packed = gzip(format!("x\n{}", "1\n".repeat(1000)));
    send("gzip", &packed[..packed.len() - 4]).refused(400, "malformed_request", &["unpacked"]);
    let job = json!({"dataset_id": trained.job["dataset_id"], "target": "y"}).to_string();
    assert_eq!(server.send("POST", "/v1/jobs", &[("content-encoding", "gzip")], gzip(job)).status, 202);
}

#[test]
fn a_reply_is_compressed_if_asked_and_an_event_stream_never() {
    let server = Server::start();
    let trained = server.train(IRIS, json!({}));
    let predict = |codings| server.send("POST", &trained.path("/predict"), &[("accept-encoding", codings)], IRIS);
    let mut unpacked = String::new();
    flate2::read::GzDecoder::new(&predict("gzip").bytes[..]).read_to_string(&mut unpacked).unwrap();
    assert_eq!(unpacked, predict("gzip;q=0").text());
    assert_eq!(unpacked, predict("br, identity;q=0").text());
    assert_eq!(unpacked, predict("*;q=0").text());
    let headers = [("accept-encoding", "gzip"), ("accept", "text/event-stream")];
    let stream = server.send("GET", &format!("/v1/jobs/{}/events", id(&trained.job)), &headers, []);
    assert_eq!([stream.header("content-encoding"), stream.header("x-accel-buffering")], ["", "no"]);
}

#[test]
fn accept_is_read_with_its_qualities() {
    let server = Server::start();
    let path = server.train(IRIS, json!({})).path("/predict");
    for (accept, is_csv) in [
        ("text/csv", true),
        ("application/json, TEXT/CSV; charset=utf-8", true),
        ("application/json;q=0.1, text/csv;q=0.2", true),
        ("application/json;q=0, */*", true),
        ("text/csv;q=0", false),
        ("text/csv; Q=0.000, application/json", false),
        ("text/csv;q=0.5, */*", false),
        ("*/*", false),
    ] {
        let reply = server.send("POST", &path, &[("accept", accept)], IRIS);
        assert_eq!(reply.header("content-type").starts_with("text/csv"), is_csv, "{accept}");
    }
}

#[test]
fn a_charset_says_how_the_text_is_read() {
    let server = Server::start();
    let table = repeated("город,y / Омск,a / Тверь,b", 10);
    let cyrillic = |text: &str| encoding_rs::WINDOWS_1251.encode(text).0.into_owned();
    let send =
        |path: &str, media_type: &str, body: &[u8]| server.send("POST", path, &[("content-type", media_type)], body);
    let dataset = send("/v1/datasets", "text/csv; charset=\"Windows-1251\"", &cyrillic(&table)).json();
    let trained = server.train_on(&dataset, json!({}));
    assert_eq!(trained.features(), ["город"]);
    let rows = json!({"rows": [{"город": "Тверь"}]}).to_string();
    let label = |reply: Value| reply["predictions"][0]["label"].clone();
    for (media_type, body) in [
        ("text/csv; charset=cp1251", cyrillic("город\nТверь\n")),
        ("application/json; charset=cp1251", cyrillic(&rows)),
        ("application/json; charset=iso-8859-1", rows.into_bytes()),
        ("text/csv; charset=utf-8-sig", "город\nТверь\n".into()),
        ("text/csv; charset=binary", "город\nТверь\n".into()),
    ] {
        assert_eq!(label(send(&trained.path("/predict"), media_type, &body).json()), "b", "{media_type}");
    }
    let overruled = send("/v1/datasets?encoding=utf-8", "text/csv; charset=cp1251", table.as_bytes()).json();
    assert_eq!(overruled["columns"][0]["name"], "город");
    send("/v1/datasets", "text/csv; charset=klingon", b"x\n\xFF\n").refused(415, "unsupported_encoding", &["klingon"]);
}

#[test]
fn location_follows_a_proxys_prefix_and_never_names_another_host() {
    let server = Server::start();
    for (prefix, kept) in
        [("/models/", "/models"), ("//other.example", ""), ("/\\other.example", ""), ("https://other.example", "")]
    {
        let reply = server.send("POST", "/v1/datasets", &[("x-forwarded-prefix", prefix)], IRIS);
        assert_eq!(reply.header("location"), format!("{kept}/v1/datasets/{}", id(&reply.json())));
    }
}

#[test]
fn predict_takes_a_large_form_and_a_percent_encoded_id() {
    let server = Server::start();
    let path = server.train(IRIS, json!({})).path("/predict");
    let form = format!(
        "--b\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n{IRIS}{}\r\n--b--\r\n",
        "\n".repeat(3 << 20)
    );
    let headers = [("content-type", "multipart/form-data; boundary=b")];
    let from_form = server.send("POST", &path.replacen('-', "%2D", 1), &headers, form).json();
    assert_eq!(from_form["predictions"], server.send("POST", &path, &[], IRIS).json()["predictions"]);
    assert_eq!(from_form["predictions"][149]["label"], "virginica");
}
