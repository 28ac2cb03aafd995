//! A time to an event as the target.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::tables::{PATIENTS, cohort, repeated, to_csv, with_cell};
use crate::support::{Server, Strict, Trained, codes, id, some};

fn survival(mut request: Value) -> Value {
    let usual = json!({"task": "survival", "target": "died", "duration_column": "years"});
    for (name, value) in usual.as_object().unwrap() {
        request.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    request
}

fn risks(trained: &Trained, row: Value) -> Vec<f64> {
    trained.predict([row])[0]["risks"].items().iter().map(|risk| risk["probability"].number()).collect()
}

#[test]
fn the_risks_are_the_true_ones_however_briefly_rows_were_followed() {
    let server = Server::start();
    let trained = server.train(to_csv(&cohort(20_000, 1)), survival(json!({})));
    assert_eq!(trained.features().into_iter().sorted().collect_vec(), ["age", "stage"]);
    assert_eq!(trained.model["definition"]["target"]["horizons"], json!([1.0, 2.0, 5.0]));
    for (age, stage, hazard) in [(40, "early", 0.1), (75, "early", 0.2), (40, "late", 0.3), (75, "late", 0.6)] {
        for (risk, years) in risks(&trained, json!({"age": age, "stage": stage})).into_iter().zip_eq([1.0, 2.0, 5.0]) {
            let truth = 1.0 - f64::exp(-hazard * years);
            assert!((risk - truth).abs() < 0.025, "{risk} against {truth}\n{}", trained.rules());
        }
    }
    assert!(trained.rules().contains("Competing risks are treated as censoring"));
    assert_eq!(codes(&trained.job), [""; 0]);
}

#[test]
fn times_in_whole_years_give_the_true_risks_too() {
    let server = Server::start();
    let mut rng = fastrand::Rng::with_seed(1);
    let patient = |row: usize| {
        let years = (-rng.f64().ln() / [0.2, 1.2][row % 2]).ceil();
        json!({"stage": row % 2, "years": years.min(3.0), "died": years <= 3.0})
    };
    let trained = server.train(to_csv(&(0..20_000).map(patient).collect_vec()), survival(json!({"horizons": [1]})));
    for (stage, truth) in [(0, 0.181), (1, 0.699)] {
        assert!((risks(&trained, json!({"stage": stage}))[0] - truth).abs() < 0.025, "{}", trained.rules());
    }
}

#[test]
fn without_a_column_the_risk_is_kaplan_and_meiers() {
    let server = Server::start();
    let table =
        repeated("x,years,died / 0,1,1 / 0,1,0 / 0,2,1 / 0,3,0 / 0,4,1 / 1,1,1 / 1,1,0 / 1,2,1 / 1,3,0 / 1,4,1", 4);
    let trained = server.train(table, survival(json!({"horizons": [1, 3.5]})));
    // 4/5 outlive the first year, and 2/3 of those at risk outlive the second.
    assert_eq!(risks(&trained, json!({})), [0.2, 0.47]);
    assert!(codes(&trained.job).contains(&"constant_model"));
}

#[test]
fn two_dates_and_a_number_give_one_card() {
    let server = Server::start();
    let spell = |row: &Value| {
        let days = (row["years"].number() * 365.0) as i64;
        let start = jiff::civil::date(2015, 1, 1) + jiff::Span::new().days(row["dose"].as_i64().unwrap());
        json!({
            "age": row["age"], "stage": row["stage"], "died": row["died"], "days": days,
            "from": start, "to": start + jiff::Span::new().days(days),
        })
    };
    let dataset = server.upload(to_csv(&cohort(1500, 1).iter().map(spell).collect_vec()));
    let card = |mut request: Value| {
        request["features"] = json!(["age", "stage"]);
        request["horizons"] = json!([365, 730]);
        let trained = server.train_on(&dataset, survival(request));
        trained.rules().split_once("\n\n").unwrap().1.to_owned()
    };
    let expected = card(json!({"duration_column": "days"}));
    assert_eq!(card(json!({"duration_column": null, "start_column": "from", "end_column": "to"})), expected);
}

#[test]
fn counts_give_the_card_of_the_rows_written_out() {
    let server = Server::start();
    let rows = cohort(600, 1);
    let request = json!({"weight_column": "n", "weight_kind": "counts"});
    let counted = server.train(to_csv(&with_cell(&rows, "n", json!(3))), survival(request));
    let written = server.train(to_csv(&[&rows[..]; 3].concat()), survival(json!({})));
    assert_eq!(counted.rules(), written.rules());
    let [one, other] = [counted, written].map(|own| own.model["metrics"]["train"]["concordance_interval"][0].number());
    assert!((one - other).abs() < 1e-9, "{one} against {other}");
}

#[test]
fn constraints_ranges_and_special_values_hold() {
    let server = Server::start();
    let mut rows = cohort(3000, 1);
    rows.iter_mut().filter(|row| row["stage"] == "late").step_by(2).for_each(|row| row["age"] = json!(-9));
    let request = json!({
        "special_values": {"age": [-9]}, "bins": {"age": [45, 60]}, "exclude": ["stage"], "unknown": "riskiest",
        "params": {"required": ["dose"], "monotone": {"dose": "decreasing"}},
    });
    let trained = server.train(to_csv(&rows), survival(request));
    let scores = |rows: &[(Value, i32)]| {
        trained.scores(rows.iter().map(|(age, dose)| json!({"age": age, "dose": dose})).collect_vec())
    };
    let [young, old, coded, blank] = scores(&[json!(40), json!(70), json!(-9), json!(null)].map(|age| (age, 0)))[..]
    else {
        panic!()
    };
    assert!(young < old && old < coded && coded == blank, "{}", trained.rules());
    assert!(scores(&[0, 10, 20, 30, 40, 49].map(|dose| (json!(40), dose))).is_sorted_by(|a, b| a >= b));
    assert!(trained.features().contains(&"dose") && trained.conditions().contains(&"age >= 60".to_owned()));
}

#[test]
fn a_decision_applies_at_its_horizon_and_can_be_moved() {
    let server = Server::start();
    let dataset = server.upload(PATIENTS);
    let request = |decision: Value| {
        json!({
            "task": "survival", "start_column": "first_seen", "end_column": "last_seen", "positive_class": "died",
            "horizons": [365, 1095], "decision": decision, "evaluation": {"folds": 3},
        })
    };
    for decision in [json!({"min_sensitivity": 0.8}), json!({"min_sensitivity": 0.8, "horizon": 730})] {
        server.try_submit(&dataset, request(decision)).refused(422, "invalid_parameter", &["horizon", "365, 1095"]);
    }
    let trained = server.train_on(&dataset, request(json!({"min_sensitivity": 0.8, "horizon": 1095})));
    for (figures, range) in [("train", 0.8..0.88), ("evaluation", 0.72..0.88)] {
        let by_horizon = &trained.model["metrics"][figures]["by_horizon"];
        assert!(range.contains(&by_horizon[1]["decision"]["sensitivity"].number()), "{by_horizon}");
        assert_eq!(by_horizon[0].get("decision"), None);
    }

    let moved = trained.adjust(json!({"decision": {"min_probability": 0.1, "horizon": 365}}));
    assert_eq!(moved.table(), trained.table());
    let predictions = moved.predict(trained.training_rows());
    assert!(predictions.iter().all(|own| own["flagged"] == (own["risks"][0]["probability"].number() >= 0.1)));
    assert_eq!(predictions.iter().map(|own| &own["flagged"]).unique().count(), 2);
}

#[test]
fn a_refit_keeps_the_ranges_and_the_horizons_and_takes_the_new_risks() {
    let server = Server::start();
    let parent = server.train(to_csv(&cohort(4000, 1)), survival(json!({"horizons": [2]})));
    let mut slower = cohort(4000, 2);
    slower.iter_mut().for_each(|row| row["years"] = json!(2.0 * row["years"].number()));
    let refit = server.train(to_csv(&slower), json!({"refit": parent.model["id"], "target": "died"}));
    assert_eq!(refit.conditions(), parent.conditions());
    let [risk] = risks(&refit, json!({"age": 75, "stage": "late", "dose": 1}))[..] else { panic!() };
    assert!((risk - 0.45).abs() < 0.05, "{}", refit.rules());
}

#[test]
fn every_reply_gives_the_same_risks() {
    let server = Server::start();
    let request = json!({"horizons": [0.5, 3], "features": ["age"], "decision": {"horizon": 3, "score": 1}});
    let trained = server.train(to_csv(&cohort(2000, 1)), survival(request));
    let expected = risks(&trained, json!({"age": 80}));
    let csv = server.send("POST", &trained.path("/predict"), &[("accept", "text/csv")], "age\n80\n").text();
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let line: std::collections::HashMap<String, String> = reader.deserialize().next().unwrap().unwrap();
    assert_eq!(["risk_0.5", "risk_3"].map(|name| line[name].parse::<f64>().unwrap()), expected[..]);
    assert_eq!(line["flagged"], "true");

    let request = json!({"inputs": [{"name": "age", "datatype": "FP64", "shape": [1], "data": [80]}]});
    let outputs = &server.post(&trained.path("/infer").replace("/v1", "/v2"), &request).json()["outputs"];
    assert_eq!((&outputs[0]["name"], &outputs[0]["data"]), (&json!("risks"), &json!(expected)));

    let reply = trained.try_predict("reasons_for=higher", json!([{"age": 80}])).json();
    assert_eq!(reply["predictions"][0]["reasons"][0]["code"], "age");
    let imported = server.post("/v1/models", &trained.get("/export?format=json").json()).json();
    assert_eq!(imported["metrics"], trained.model["metrics"]);
}

#[test]
fn other_rows_are_measured_in_groups_against_a_rival_and_for_drift() {
    let server = Server::start();
    let training = server.upload(to_csv(&cohort(2000, 1)));
    let [both, one] =
        [json!(null), json!(["age"])].map(|own| server.train_on(&training, survival(json!({"features": own}))));
    let later = server.upload(to_csv(&cohort(2000, 2)));
    let request = json!({"dataset_id": later["id"], "group_by": "stage", "against": one.model["id"]});
    let figures = server.post(&both.path("/evaluate"), &request).json();
    assert!(figures["against"]["differences"]["concordance"]["interval"][0].number() > 0.0, "{figures}");
    assert!(
        some(figures["groups"].items()).all(|group| group["concordance"].number() < figures["concordance"].number())
    );
    assert!(both.get(&format!("/report?dataset_id={}", id(&later))).text().contains("at risk"));

    let older = server.upload(to_csv(&with_cell(&cohort(500, 3), "age", json!(85))));
    let psi = |dataset: &Value| {
        server.post(&both.path("/drift"), &json!({"dataset_id": dataset["id"]})).json()["score_psi"].number()
    };
    assert!(psi(&later) < 0.05 && psi(&older) > 0.25);
}

#[test]
fn a_table_or_a_request_that_cannot_be_right_is_refused_with_its_row() {
    let server = Server::start();
    let rows = cohort(50, 1);
    let with_time = |cell: Value| {
        let mut rows = rows.clone();
        rows[6]["years"] = cell;
        server.upload(to_csv(&rows))
    };
    let submit = |dataset: &Value, request: Value| server.try_submit(dataset, survival(request));
    submit(&with_time(json!(-1)), json!({})).refused(422, "invalid_parameter", &["\"years\" is negative in row 7"]);
    submit(&with_time(json!(null)), json!({})).refused(422, "invalid_parameter", &["\"years\" is missing in row 7"]);
    let coded = json!({"special_values": [999]});
    submit(&with_time(json!(999)), coded).refused(422, "invalid_parameter", &["special_values", "row 7"]);
    let no_events = server.upload(to_csv(&with_cell(&rows, "died", json!(0))));
    submit(&no_events, json!({})).refused(422, "one_class", &["an event in no row"]);

    let dates = server.upload("x,from,to,died\n1,2020-01-01,2021-01-01,1\n2,2020-01-01,2019-01-01,0\n");
    let between = json!({"duration_column": null, "start_column": "from", "end_column": "to"});
    submit(&dates, between).refused(422, "invalid_parameter", &["\"to\" is before \"from\" in row 2"]);
    submit(&dates, json!({"duration_column": "to"})).refused(422, "invalid_parameter", &["holds dates"]);

    let dataset = server.upload(to_csv(&rows));
    for (field, value) in [
        ("horizons", json!([9])),
        ("horizons", json!([])),
        ("duration_column", json!(null)),
        ("exposure_column", json!("dose")),
        ("algorithm", json!("cpnet")),
        ("class_weights", json!("balanced")),
        ("scaling", json!({"points": 600, "odds": 20, "double": 20})),
        ("features", json!(["years"])),
    ] {
        submit(&dataset, json!({field: value})).refused(422, "invalid_parameter", &[field]);
    }
}

#[test]
fn the_event_is_never_guessed() {
    let server = Server::start();
    let table = to_csv(&cohort(200, 1));
    let named = ["positive_class", "Name the label"];
    for target in ["censored", "CNSR", "is_alive"] {
        let request = survival(json!({"target": target}));
        server.try_submit(&server.upload(table.replace("died", target)), request).refused(
            422,
            "invalid_parameter",
            &named,
        );
    }
    let coded_by_1_and_2 =
        to_csv(&cohort(200, 2).into_iter().update(|row| row["died"] = json!(row["died"].number() + 1.0)).collect_vec());
    let refit = json!({"refit": server.train(&table, survival(json!({}))).model["id"], "target": "died"});
    server.try_submit(&server.upload(coded_by_1_and_2), refit).refused(422, "invalid_parameter", &["refit", "has \"2"]);
    let request = json!({"task": "survival", "start_column": "first_seen", "end_column": "last_seen"});
    server.try_submit(&server.upload(PATIENTS), request).refused(422, "invalid_parameter", &named);
}

#[test]
fn a_holdout_must_leave_events_and_the_horizons_and_says_which_it_cannot_test() {
    let server = Server::start();
    let job = |horizon: f64, entered: fn(&Value) -> f64| {
        let rows = cohort(600, 1).into_iter().update(|row| row["entered"] = json!(entered(row))).collect_vec();
        let request = json!({"horizons": [horizon], "evaluation": {"holdout": 0.3, "time_column": "entered"}});
        server.wait(&server.submit(&server.upload(to_csv(&rows)), survival(request)))
    };
    let failed = job(6.0, |row| row["years"].number());
    assert!(failed["error"]["detail"].as_str().unwrap().contains("not followed up to the horizon 6"), "{failed}");
    assert!(codes(&job(6.0, |row| -row["years"].number())).contains(&"horizon_not_tested"));
    assert!(!codes(&job(2.0, |row| row["dose"].number())).contains(&"horizon_not_tested"));
}
