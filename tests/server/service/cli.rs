//! Training and predicting from the command line, with no server.

use std::io::{BufRead, BufReader};
use std::process::{Output, Stdio};

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::Server;
use crate::support::host::signal;
use crate::support::server::program;
use crate::support::tables::{BREAST_CANCER, LOANS, cohort, noise, policies, to_csv};

fn run_in(folder: &TempDir, arguments: &str) -> (bool, String, String) {
    let Output { status, stdout, stderr } = program().args(arguments.split(' ')).current_dir(folder).output().unwrap();
    (status.success(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

fn folder_with(table: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("data.csv"), table).unwrap();
    folder
}

fn saved(folder: &TempDir) -> Value {
    serde_json::from_slice(&std::fs::read(folder.path().join("data.model.json")).unwrap()).unwrap()
}

#[test]
fn train_and_predict_do_what_the_server_does() {
    let folder = folder_with(BREAST_CANCER);
    let server = Server::start();
    let trained = server.train(BREAST_CANCER, json!({"params": {"max_terms": 4}}));
    let (succeeded, rules, report) = run_in(&folder, "train data.csv --target diagnosis --param max_terms=4 --folds 3");
    assert!(succeeded && rules == trained.rules() && report.contains("Right on unseen rows"), "{rules}{report}");
    assert!(report.contains("Other conditions may do better"), "{report}");
    assert_eq!(server.post("/v1/models", &saved(&folder)).json()["definition"], trained.model["definition"]);

    let from_server =
        server.send("POST", &trained.path("/predict?explain=true"), &[("accept", "text/csv")], BREAST_CANCER).text();
    assert_eq!(run_in(&folder, "predict data.model.json data.csv --explain").1, from_server);
}

#[test]
fn a_mistake_is_named_and_leaves_no_file() {
    let folder = folder_with(BREAST_CANCER);
    for (arguments, named) in [
        ("train data.csv --target diagnosys", "Did you mean \"diagnosis\""),
        ("train data.csv --target diagnosis --param max_termz=4", "max_termz"),
        ("train nothing.csv --target diagnosis", "nothing.csv"),
        ("train data.csv --target diagnosis --output no/such/folder.json", "no/such/folder.json"),
        ("predict data.csv data.csv", "data.csv is no model"),
    ] {
        let (succeeded, _, message) = run_in(&folder, arguments);
        assert!(!succeeded && message.contains(named), "{message}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn ctrl_c_keeps_the_best_model_so_far() {
    let folder = folder_with(&noise(300, 30));
    let arguments =
        "train data.csv --target y --algorithm hyperplane --param engine=milp --time-limit-s 600".split(' ');
    let mut training =
        program().args(arguments).current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(training.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(messages.any(|line| line.contains("Ctrl-C")));
    signal(training.id(), Signal::INT);
    assert!(messages.any(|line| line.starts_with("Cancelled")));
    let output = training.wait_with_output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8(output.stdout).unwrap().contains("Predict y = ")
            && saved(&folder)["algorithm"] == "hyperplane"
    );
}

#[test]
fn a_card_is_cut_scaled_refitted_explained_and_reported() {
    let folder = folder_with(LOANS);
    let train = "train data.csv --target outcome --algorithm additive --positive-class default --decision min_sensitivity=0.9 \
        --scaling points=600,odds=20,double=20 --folds 2 --time-column applied";
    let (succeeded, rules, report) = run_in(&folder, train);
    assert!(succeeded && rules.contains("at least 90%") && report.contains("AUC 0."), "{rules}{report}");
    let parent = saved(&folder);
    let (_, rules, report) = run_in(&folder, "train data.csv --target outcome --refit data.model.json");
    assert!(rules.contains("At 600, the odds are 20 to 1") && saved(&folder)["parent_id"] == parent["id"], "{report}");
    assert!(
        run_in(&folder, "predict data.model.json data.csv --reasons-for default")
            .1
            .contains("debt_ratio: debt_ratio is")
    );
    for arguments in ["report data.model.json", "report data.model.json data.csv"] {
        let (_, page, errors) = run_in(&folder, arguments);
        assert!(page.contains("<svg") && page.contains("data.csv"), "{errors}");
    }
}

#[test]
fn adjust_saves_a_new_model_that_predict_follows() {
    let folder = folder_with(LOANS);
    let train = "train data.csv --target outcome --algorithm additive --positive-class default --unknown riskiest \
        --bins {\"income\":[30000]}";
    assert!(run_in(&folder, train).1.contains("riskiest points"));
    let adjust =
        "adjust data.model.json -o strict.json --decision min_sensitivity=0.9 --unknown refuse --tag team:risk";
    let (succeeded, _, error) = run_in(&folder, adjust);
    assert!(!succeeded && error.contains("Give a table"), "{error}");
    let (succeeded, rules, _) = run_in(&folder, &format!("{adjust} data.csv"));
    assert!(succeeded && rules.contains("90% of the training rows") && rules.contains("refused"), "{rules}");

    let header = LOANS.lines().next().unwrap();
    std::fs::write(folder.path().join("new.csv"), format!("{header}\n2023-01-01,east,,0.2,0,56,1,rents,\n")).unwrap();
    let (succeeded, _, error) = run_in(&folder, "predict strict.json new.csv");
    assert!(!succeeded && error.contains("\"income\": a missing value is unknown"), "{error}");
    assert!(run_in(&folder, "predict strict.json new.csv --keep-going").1.contains("refuses such a row"));
}

#[test]
fn a_time_to_an_event_and_a_rate_are_trained_predicted_and_reported() {
    let survival = "--target died --task survival --duration-column years --horizons 1,3 \
        --decision horizon=3 --decision min_sensitivity=0.8";
    for (rows, flags, figure, output) in [
        (cohort(1000, 1), survival, "Harrell's C 0.", "risk_3"),
        (policies(2000, 1), "--target claims --task rate --exposure-column years", "deviance explained", "value"),
    ] {
        let folder = folder_with(&to_csv(&rows));
        let (succeeded, _, summary) = run_in(&folder, &format!("train data.csv --folds 2 {flags}"));
        assert!(succeeded && summary.matches(figure).count() == 2, "{summary}");
        let (_, predictions, errors) = run_in(&folder, "predict data.model.json data.csv");
        assert!(predictions.lines().next().unwrap().contains(output), "{errors}");
        assert!(run_in(&folder, "report data.model.json data.csv").1.contains("<svg"));
    }
}

#[test]
fn a_card_is_screened_worded_tested_and_printed_from_files() {
    let folder = folder_with(LOANS);
    std::fs::write(
        folder.path().join("labels.json"),
        r#"{"income": {"text": "Yearly income", "reason": "Low income"}}"#,
    )
    .unwrap();
    let run = |arguments: &str| {
        let (succeeded, output, messages) = run_in(&folder, arguments);
        assert!(succeeded, "{arguments}: {messages}");
        output + &messages
    };
    let table = "data.csv --target outcome --positive-class default --special-values [-7]";
    let grades = r#"[{"name":"Prime","max_probability":0.1},{"name":"Sub"}]"#;
    let train =
        format!("train {table} --algorithm additive --labels labels.json --grades {grades} --bootstrap 10 --name June");
    for (arguments, parts) in [
        (&*format!("screen {table}"), &["debt_ratio: information value 0.", "code -7", "WoE"][..]),
        (&format!("screen {table} --json"), &["\"information_value\""]),
        (&train, &["Yearly income", "Prime", "of 10 resamples"]),
        ("predict data.model.json data.csv --reasons-from average", &["grade", "Low income"]),
        ("adjust data.model.json data.csv --recalibrate slope -o new.json", &["recalibrated"]),
        (
            "evaluate new.json data.csv --group-by region --against data.model.json",
            &["adverse_impact_ratio", "differences"],
        ),
        (
            "report data.model.json data.csv --group-by region --against new.json",
            &["June", "Adverse impact", "Against another"],
        ),
        ("report new.json --form", &["checkbox"]),
    ] {
        let printed = run(arguments);
        assert!(parts.iter().all(|part| printed.contains(part)), "{arguments}: {printed}");
    }
}
