//! The public Rust API, as a program that depends on the crate uses it. It needs no feature.

use std::sync::Mutex;

use hyperplain::{
    Cancellation, ColumnType, DateOrder, DecimalMark, ErrorCode, Model, PredictOptions, ReadOptions, Scope, StopReason,
    Table, Training,
};
use serde_json::{Value, json};

const IRIS: &[u8] = include_bytes!("../samples/iris.csv");

fn fever() -> Model {
    let table = format!("temperature,y\n{}", "36.5,well\n39.5,ill\n".repeat(10));
    Table::read(table.as_bytes()).unwrap().train("y").set("positive_class", "ill").run().unwrap()
}

#[test]
fn a_model_is_trained_saved_and_loaded() {
    fn is_shared<T: Send + Sync>(_: &T) {}
    let file = format!("Fever study\n\ntemperature,same,y\n{}", "36.5,1,well\n39.5,1,ill\n".repeat(10));
    let table = Table::read(file.as_bytes()).unwrap();
    assert!(table.warnings().next().unwrap().contains("above the table"));
    let model = table.train("y").set("params.max_terms", 1).set("positive_class", "ill").run().unwrap();
    is_shared(&table);
    is_shared(&model);
    assert!(model.warnings().next().unwrap().contains("\"same\" (constant)"));

    let saved = model.to_json();
    assert_eq!(serde_json::from_str::<Value>(&saved).unwrap()["request"].get("dataset_id"), Some(&Value::Null));
    let loaded = Model::from_json(&saved).unwrap();
    assert!(loaded.rules().contains("38 or more") && loaded.to_json() == saved);
    let prediction = loaded.predict(&[("temperature", "40")]).unwrap();
    assert_eq!(prediction, model.predict(&[("temperature", "40")]).unwrap());
    assert_eq!(prediction.label, "ill");
    assert_eq!(prediction.probabilities, [("ill".to_owned(), 0.95), ("well".to_owned(), 0.05)]);

    let error: Box<dyn std::error::Error + Send + Sync> = model.predict(&[("temperature", "hot")]).unwrap_err().into();
    assert!(error.to_string().contains("\"hot\""));
}

#[test]
fn read_options_settle_what_the_reader_would_guess() {
    let rows = "1,250;01/02/2024;7;no\n2,500;01/03/2024;8;yes\n-9;01/02/2024;7;no\n".repeat(10);
    let file = format!("a note\ndose;seen;ward;y\n{rows}too;short\n");
    assert_eq!(Table::read(file.as_bytes()).err().unwrap().code(), ErrorCode::RaggedLine);
    let options = ReadOptions::default()
        .delimiter("semicolon")
        .encoding("utf-8")
        .skip_rows(1)
        .header(true)
        .decimal(DecimalMark::Comma)
        .dates(DateOrder::Dmy)
        .missing(["-9"])
        .column_type("ward", ColumnType::Category)
        .skip_bad_rows(true);
    let table = Table::read_with(file.as_bytes(), &options).unwrap();
    for (column, condition) in [("dose", "  2 or more "), ("seen", "  2024-03-01 or later "), ("ward", "  ward    8 ")]
    {
        let rules = table.train("y").set("features", [column]).run().unwrap().rules();
        assert!(rules.contains(condition), "{rules}");
    }
    for (limited, code) in [
        (options.clone().max_rows(29), ErrorCode::TooManyRows),
        (options.clone().max_columns(3), ErrorCode::TooManyColumns),
        (options.max_cell_bytes(9), ErrorCode::CellTooLong),
    ] {
        assert_eq!(Table::read_with(file.as_bytes(), &limited).err().unwrap().code(), code);
    }
}

#[test]
fn a_file_is_predicted_row_by_row_or_as_csv() {
    let model = fever();
    let file = b"who,temperature\nann,39\nbob,hot\ncy,\n";
    let strict = model.predict_file(file, &ReadOptions::default(), &PredictOptions::default());
    assert_eq!(strict.err().unwrap().code().as_str(), "not_a_number");

    let options = PredictOptions::default().explain(true).id_column("who").keep_going(true);
    let predictions = model.predict_file(file, &ReadOptions::default(), &options).unwrap();
    let [ann, bob, cy] = predictions.iter().collect::<Vec<_>>().try_into().unwrap();
    let ann = ann.unwrap();
    assert_eq!((ann.id.as_deref(), &*ann.label, ann.score, ann.training_rows), (Some("ann"), "ill", Some(2.0), 10));
    assert_eq!((&*ann.reasons[0].text, ann.reasons[0].points), ("temperature is 38 or more", Some(2.0)));
    assert_eq!(bob.unwrap_err().code(), ErrorCode::NotANumber);
    assert!(cy.unwrap().warnings[0].contains("is missing"));

    let mut csv = Vec::new();
    predictions.write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert_eq!(csv.lines().nth(1), Some("ann,ill,0.95,0.05,2,10,F1: temperature is 38 or more (+2),,"));

    let wary = model.predict_file(
        b"temperature\n36\n",
        &ReadOptions::default(),
        &PredictOptions::default().min_probability(0.05),
    );
    assert_eq!(wary.unwrap().iter().next().unwrap().unwrap().label, "ill");
}

#[test]
fn a_model_has_its_figures() {
    assert!(fever().evaluation_metrics().is_none());
    let model = Table::read(IRIS).unwrap().train("species").set("evaluation.holdout", 0.2).run().unwrap();
    assert_eq!(model.classes(), ["setosa", "versicolor", "virginica"]);
    assert_eq!(model.training_metrics().unwrap().rows, 120);
    let unseen = model.evaluation_metrics().unwrap();
    assert!(unseen.rows == 30 && unseen.accuracy > 0.8 && unseen.confusion[0] == [10.0, 0.0, 0.0]);
}

#[test]
fn a_time_to_an_event_and_a_rate_have_their_answers_and_figures() {
    let file = format!("stage,years,y\n{}", "early,1,1\nearly,4,0\nearly,4,0\nearly,4,0\nlate,1,1\n".repeat(40));
    let table = Table::read(file.as_bytes()).unwrap();
    let survival = table.train("y").set("task", "survival").set("duration_column", "years").set("horizons", json!([2]));
    let model = survival.run().unwrap();
    let risk = |stage: &str| model.predict(&[("stage", stage)]).unwrap().risks[0].probability;
    assert!((0.2..0.3).contains(&risk("early")) && risk("late") > 0.8, "{}", model.rules());
    assert_eq!(model.training_survival().unwrap().events, 80);

    let model = table.train("y").set("task", "rate").set("exposure_column", "years").run().unwrap();
    assert!((model.predict(&[("stage", "late")]).unwrap().value.unwrap() - 1.0).abs() < 0.05, "{}", model.rules());
    assert_eq!(model.training_rates().unwrap().observed, 80.0);
}

#[test]
fn progress_is_heard_and_a_cancelled_training_keeps_its_model() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut row =
        || (0..30).map(|_| format!("{},", rng.u32(..1000))).collect::<String>() + ["a\n", "b\n"][rng.usize(..2)];
    let noise: String = (0..300).map(|_| row()).collect();
    let table = Table::read(noise.as_bytes()).unwrap();
    let cancellation = Cancellation::default();
    let duals = Mutex::new(Vec::new());
    let training = table.train("column_31").set("algorithm", "hyperplane").set("time_limit_s", 600);
    let trained = training.cancellation(&cancellation).run_with_progress(|progress| {
        let dual = progress.bounds.unwrap().dual_errors;
        duals.lock().unwrap().push(dual);
        if dual > 0.0 {
            cancellation.cancel();
        }
    });
    let trained = trained.unwrap();
    let duals = duals.into_inner().unwrap();
    assert!(duals.len() > 1 && duals.is_sorted());
    assert_eq!((trained.stop_reason, trained.progress.scope), (StopReason::Cancelled, Scope::Hyperplane));
    assert_eq!(trained.progress.bounds.unwrap().primal_errors, trained.model.training_metrics().unwrap().errors as f64);
}

#[test]
fn every_error_has_the_apis_code() {
    let table = Table::read(IRIS).unwrap();
    let code = |training: Training| training.run().err().unwrap().code();
    assert_eq!(code(table.train("kind")), ErrorCode::UnknownColumn);
    assert_eq!(code(table.train("species").set("params.max_terms", 0)), ErrorCode::InvalidParameter);
    let without_cbc = table.train("species").set("params.engine", "milp").cbc_program("/no/such/program");
    assert_eq!(code(without_cbc), ErrorCode::SolverFailed);

    let mut later: Value = serde_json::from_str(&fever().to_json()).unwrap();
    later["definition"]["format_version"] = json!(99);
    assert_eq!(Model::from_json(&later.to_string()).err().unwrap().code(), ErrorCode::UnsupportedFormatVersion);
    assert_eq!(Model::from_json("[]").err().unwrap().code(), ErrorCode::InvalidModel);
}

#[test]
fn a_model_is_adjusted_without_training() {
    let strict = fever().adjust().set("unknown", "refuse").set("name", "strict").run().unwrap();
    assert_eq!(strict.predict(&[("temperature", "39")]).unwrap().label, "ill");
    assert_eq!(strict.predict(&[("temperature", "")]).unwrap_err().code(), ErrorCode::UnknownValue);
    assert!(strict.training_metrics().is_some() && !Model::from_json(&strict.to_json()).unwrap().is_edited());

    let average = || strict.adjust().set("unknown", "average");
    assert_eq!(average().run().err().unwrap().code(), ErrorCode::InvalidParameter);
    let mostly_ill = Table::read(b"temperature,y\n39.5,ill\n39.0,ill\n40.0,ill\n36.5,well\n").unwrap();
    assert_eq!(average().on(&mostly_ill).run().unwrap().predict(&[("temperature", "")]).unwrap().label, "ill");
}
