//! Requests to a test server. Every reply is checked against openapi.yaml.

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

use super::{Server, contract};

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.bytes).into_owned();
        assert!(self.status < 300, "{}: {text}", self.status);
        text
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// Asserts a problem with this status and code, whose detail holds all of `named`.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str, named: &[&str]) {
        let problem: Value = serde_json::from_slice(&self.bytes).unwrap();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{problem}");
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert!(named.iter().all(|name| problem["detail"].as_str().unwrap().contains(name)), "{named:?} in {problem}");
    }
}

pub fn id(thing: &Value) -> &str {
    thing["id"].as_str().unwrap()
}

/// The codes of a dataset's, a job's or a prediction's warnings.
pub fn codes(thing: &Value) -> Vec<&str> {
    thing["warnings"].as_array().into_iter().flatten().map(|warning| warning["code"].as_str().unwrap()).collect()
}

impl Server {
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Reply {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let (parts, mut body) = agent.run(request.body(body.as_ref()).unwrap()).unwrap().into_parts();
        let reply = Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            bytes: body.with_config().limit(1 << 30).read_to_vec().unwrap(),
        };
        contract::check(method, path, &reply);
        reply
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], [])
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, &[], [])
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.send("POST", path, &[("content-type", "application/json")], body.to_string())
    }

    pub fn try_upload(&self, query: &str, file: impl AsRef<[u8]>) -> Reply {
        self.send("POST", &format!("/v1/datasets?{query}"), &[], file)
    }

    #[track_caller]
    pub fn upload(&self, file: impl AsRef<[u8]>) -> Value {
        self.try_upload("", file).json()
    }

    pub fn rows(&self, dataset: &Value) -> Vec<Value> {
        self.all(&format!("/v1/datasets/{}/rows", id(dataset)))
    }

    /// Every page of a list.
    pub fn all(&self, path: &str) -> Vec<Value> {
        let mut results = Vec::new();
        let mut next = json!(0);
        while !next.is_null() {
            let mut page = self.get(&format!("{path}?limit=1000&after={next}")).json();
            results.append(page["results"].as_array_mut().unwrap());
            next = page["next"].take();
        }
        results
    }

    /// The target is the dataset's last column, unless the request names another.
    pub fn try_submit(&self, dataset: &Value, request: Value) -> Reply {
        let mut body = json!({
            "dataset_id": dataset["id"],
            "target": dataset["columns"].as_array().unwrap().last().unwrap()["name"],
        });
        body.as_object_mut().unwrap().extend(request.as_object().unwrap().clone());
        self.post("/v1/jobs", &body)
    }

    #[track_caller]
    pub fn submit(&self, dataset: &Value, request: Value) -> Value {
        self.try_submit(dataset, request).json()
    }

    pub fn job(&self, job: &Value) -> Value {
        self.get(&format!("/v1/jobs/{}", id(job))).json()
    }

    pub fn wait(&self, job: &Value) -> Value {
        super::server::eventually(|| {
            Some(self.get(&format!("/v1/jobs/{}?wait=60", id(job))).json()).filter(|job| !job["finished_at"].is_null())
        })
    }

    pub fn cancel(&self, job: &Value) -> Value {
        self.send("POST", &format!("/v1/jobs/{}/cancel", id(job)), &[], []).json()
    }

    #[track_caller]
    pub fn train_on(&self, dataset: &Value, request: Value) -> Trained<'_> {
        let job = self.wait(&self.submit(dataset, request));
        assert_eq!(job["status"], "succeeded", "{job}");
        self.trained(job)
    }

    #[track_caller]
    pub fn train(&self, file: impl AsRef<[u8]>, request: Value) -> Trained<'_> {
        self.train_on(&self.upload(file), request)
    }

    pub fn trained(&self, job: Value) -> Trained<'_> {
        let model = self.get(&format!("/v1/models/{}", job["model_id"].as_str().unwrap())).json();
        Trained { server: self, job, model }
    }
}

pub struct Trained<'a> {
    pub server: &'a Server,
    pub job: Value,
    pub model: Value,
}

impl Trained<'_> {
    pub fn path(&self, rest: &str) -> String {
        format!("/v1/models/{}{rest}", id(&self.model))
    }

    pub fn get(&self, rest: &str) -> Reply {
        self.server.get(&self.path(rest))
    }

    pub fn try_adjust(&self, request: Value) -> Reply {
        self.server.post(&self.path("/adjust"), &request)
    }

    /// The new model, with the job of this one.
    #[track_caller]
    pub fn adjust(&self, request: Value) -> Self {
        Self { server: self.server, job: self.job.clone(), model: self.try_adjust(request).json() }
    }

    #[track_caller]
    pub fn evaluate(&self, dataset: &Value) -> Value {
        self.server.post(&self.path("/evaluate"), &json!({"dataset_id": dataset["id"]})).json()
    }

    pub fn rules(&self) -> String {
        self.get("/rules").text()
    }

    /// A card's characteristics, as `rules?format=json` lists them.
    pub fn characteristics(&self) -> Vec<Value> {
        self.get("/rules?format=json").json()["card"]["characteristics"].as_array().unwrap().clone()
    }

    /// Each row of a card's table, as in `age: 55 or more: 4`.
    pub fn table(&self) -> Vec<String> {
        let rows = |characteristic: &Value| {
            let row = |attribute: &Value| {
                let [subject, value] = [characteristic, attribute].map(|part| part["text"].as_str().unwrap());
                format!("{subject}: {value}: {}", attribute["points"][0].as_f64().unwrap())
            };
            characteristic["attributes"].as_array().unwrap().iter().map(row).collect::<Vec<_>>()
        };
        self.characteristics().iter().flat_map(rows).collect()
    }

    /// Each boundary of a card, as in `age >= 55`, and each group of levels that has points, as in `home is rents`.
    pub fn conditions(&self) -> Vec<String> {
        let conditions = |characteristic: &Value| {
            let condition = |attribute: &Value| {
                let [subject, value] = [characteristic, attribute].map(|part| part["text"].as_str().unwrap());
                match attribute["kind"].as_str().unwrap() {
                    "range" => {
                        attribute.get("at_least").map(|_| format!("{subject} >= {}", value.split(' ').next().unwrap()))
                    }
                    "levels" => (attribute["points"][0] != 0.0).then(|| format!("{subject} is {value}")),
                    _ => None,
                }
            };
            characteristic["attributes"].as_array().unwrap().iter().filter_map(condition).collect::<Vec<_>>()
        };
        self.characteristics().iter().flat_map(conditions).collect()
    }

    /// By how much the points change at each boundary of a card.
    pub fn steps(&self) -> Vec<f64> {
        let steps = |characteristic: &Value| {
            let ranges = characteristic["attributes"].as_array().unwrap().iter().filter(|own| own["kind"] == "range");
            let points: Vec<f64> = ranges.map(|range| range["points"][0].as_f64().unwrap()).collect();
            points.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()
        };
        self.characteristics().iter().flat_map(steps).collect()
    }

    pub fn features(&self) -> Vec<&str> {
        self.model["features"].as_array().unwrap().iter().map(|feature| feature["name"].as_str().unwrap()).collect()
    }

    pub fn errors(&self) -> u64 {
        self.model["metrics"]["train"]["errors"].as_u64().unwrap()
    }

    pub fn terms(&self) -> u64 {
        self.model["size"]["terms"].as_u64().unwrap()
    }

    pub fn training_rows(&self) -> Vec<Value> {
        self.server.rows(&json!({"id": self.job["dataset_id"]}))
    }

    pub fn try_predict(&self, query: &str, rows: impl serde::Serialize) -> Reply {
        self.server.post(&self.path(&format!("/predict?{query}")), &json!({"rows": rows}))
    }

    pub fn predict_file(&self, query: &str, file: impl AsRef<[u8]>) -> Reply {
        self.server.send("POST", &self.path(&format!("/predict?{query}")), &[], file)
    }

    #[track_caller]
    pub fn predict(&self, rows: impl serde::Serialize) -> Vec<Value> {
        self.try_predict("", rows).json()["predictions"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn labels(&self, rows: impl serde::Serialize) -> Vec<String> {
        self.predict(rows).iter().map(|prediction| prediction["label"].as_str().unwrap().to_owned()).collect()
    }

    /// The score of each row, or its amount.
    #[track_caller]
    pub fn scores(&self, rows: impl serde::Serialize) -> Vec<f64> {
        let score = |prediction: &Value| prediction.get("score").or(prediction.get("value")).unwrap().as_f64().unwrap();
        self.predict(rows).iter().map(score).collect()
    }

    /// The job's events, after checking that they never go back to an earlier search, that within each the bounds only
    /// close in, and that only a whole model is called optimal.
    pub fn events(&self) -> Vec<Value> {
        let events = self.server.all(&format!("/v1/jobs/{}/events", id(&self.job)));
        assert!(events.iter().map(|event| event["search"].as_u64().unwrap()).is_sorted(), "{events:?}");
        let mut last = std::collections::HashMap::new();
        for event in &events {
            // A loss falls where an accuracy rises.
            let (bounds, sign) = event.get("loss_bounds").map_or((&event["bounds"], 1.0), |loss| (loss, -1.0));
            let [primal, dual] = ["primal", "dual"].map(|side| sign * bounds[side].as_f64().unwrap());
            let before = last.insert(event["search"].as_u64().unwrap(), (primal, dual)).unwrap_or((f64::MIN, 1.0));
            assert!(before.0 <= primal && primal <= dual && dual <= before.1, "{before:?} then {event}");
            if event["proven_optimal"] == true {
                assert!(event["scope"] == "network" || event["scope"] == "hyperplane", "{event}");
                assert!(dual - primal <= if sign < 0.0 { 1.001e-8 } else { 0.0 }, "{event}");
            }
        }
        assert!(!events.is_empty());
        events
    }
}
