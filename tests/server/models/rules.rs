//! The printed rule is the model.

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::tables::{Awkward, IRIS, LOANS, every_kind_of_model, repeated, to_csv};
use crate::support::{Server, Strict, network, pencil, seeded};

#[test]
fn the_text_and_the_network_give_predicts_label_on_random_rows() {
    let server = Server::start();
    proptest!(seeded(8), |(seed: u64)| {
        for (classes, request) in every_kind_of_model() {
            assert_all_agree(&server, Awkward::new(seed, classes), request);
        }
    });
}

fn assert_all_agree(server: &Server, mut table: Awkward, request: Value) {
    let trained = server.train(table.training(160), request);
    let rules = trained.rules();
    let weights = trained.get("/export?format=network").json();
    let rows = table.probes(250);
    let predictions = trained.predict(&rows);
    assert!(predictions.iter().map(|prediction| &prediction["label"]).unique().count() > 1, "{rules}");
    assert_eq!(trained.predict_file("", to_csv(&rows)).json()["predictions"], json!(predictions));
    for (row, prediction) in rows.iter().zip_eq(&predictions) {
        assert_eq!(prediction["label"], pencil::label(&rules, row), "{row}\n{rules}");
        assert_eq!(prediction["label"], network::label(&weights, row), "{row}\n{rules}");
        if prediction.get("cutoff").is_some() {
            assert_eq!(prediction["score"].to_string(), pencil::score(&rules, row).to_string(), "{row}\n{rules}");
        }
        let chances = match trained.model["positive_class"].as_str() {
            Some(class) if prediction.get("cutoff").is_some() => vec![(class.to_owned(), pencil::risk(&rules, row))],
            None if trained.model["algorithm"] == "additive" => pencil::shares(&rules, row),
            _ => Vec::new(),
        };
        for (class, chance) in chances {
            assert!((prediction["probabilities"][class].number() - chance).abs() < 1e-12, "{row}\n{rules}");
        }
    }
    assert!(rules.lines().all(|line| line.chars().count() <= 100), "{rules}");
    let training = trained.training_rows();
    let labels = trained.labels(&training);
    let wrong = labels.iter().zip_eq(&training).filter(|(label, row)| row["class"] != **label).count();
    assert_eq!(wrong as u64, trained.errors());
    trained.events();
}

#[test]
fn the_text_and_the_network_give_predicts_amount_on_random_rows() {
    let server = Server::start();
    proptest!(seeded(8), |(seed: u64, exponent in -5..4)| {
        let mut table = Awkward::new(seed, 4);
        let request = json!({"task": "regression", "special_values": [2]});
        let trained = server.train(table.training_for_an_amount(600, exponent), request);
        let rules = trained.rules();
        let weights = trained.get("/export?format=network").json();
        let rows = table.probes(200);
        for (row, prediction) in rows.iter().zip_eq(trained.predict(&rows)) {
            let served = [&prediction["value"], &prediction["interval"][0], &prediction["interval"][1]].map(Strict::number);
            prop_assert_eq!(served, pencil::amount(&rules, row), "{}\n{}", row, rules);
            prop_assert_eq!(network::outputs(&weights, row), [served[0]]);
        }
    });
}

#[test]
fn the_text_and_the_network_give_predicts_risks_on_random_rows() {
    let server = Server::start();
    proptest!(seeded(8), |(seed: u64)| {
        let mut table = Awkward::new(seed, 4);
        let request = json!({
            "task": "survival", "target": "class", "duration_column": "time", "special_values": {"or": [2e6]},
            "horizons": [1.5, 4, 10], "decision": {"horizon": 4, "min_sensitivity": 0.7},
        });
        let trained = server.train(table.training_for_events(900, 1), request);
        let rules = trained.rules();
        let weights = trained.get("/export?format=network").json();
        let rows = table.probes(200);
        prop_assert!(trained.terms() > 1 && rules.lines().all(|line| line.chars().count() <= 100), "{}", rules);
        for (row, prediction) in rows.iter().zip_eq(trained.predict(&rows)) {
            let risk = |risk: &Value| [risk["horizon"].number(), risk["probability"].number()];
            let served = prediction["risks"].items().iter().map(risk).collect_vec();
            prop_assert_eq!(&served, &pencil::risks(&rules, row), "{}\n{}", row, rules);
            prop_assert_eq!(&prediction["flagged"], pencil::is_flagged(&rules, row));
            prop_assert_eq!(network::outputs(&weights, row), served.iter().map(|[_, risk]| *risk).collect_vec());
        }
    });
}

#[test]
fn the_text_and_the_network_give_predicts_rate_on_random_rows() {
    let server = Server::start();
    proptest!(seeded(8), |(seed: u64)| {
        let mut table = Awkward::new(seed, 4);
        let request = json!({"task": "rate", "target": "class", "exposure_column": "time"});
        let trained = server.train(table.training_for_events(600, 100), request);
        let rules = trained.rules();
        let weights = trained.get("/export?format=network").json();
        let rows = table.probes(200);
        prop_assert!(trained.terms() > 1 && rules.lines().all(|line| line.chars().count() <= 100), "{}", rules);
        for (row, prediction) in rows.iter().zip_eq(trained.predict(&rows)) {
            prop_assert_eq!(&prediction["value"], pencil::rate(&rules, row), "{}\n{}", row, rules);
            prop_assert_eq!(network::outputs(&weights, row), [prediction["value"].number()]);
        }
    });
}

#[test]
fn a_column_is_printed_once_and_a_flag_as_a_flag() {
    let server = Server::start();
    let line = |age: i32, belt: i32, dead: usize| {
        format!("{age},{belt},yes\n").repeat(dead) + &format!("{age},{belt},no\n").repeat(200 - dead)
    };
    let groups = [(20, 1, 10), (50, 1, 50), (80, 1, 120), (20, 0, 40), (50, 0, 120), (80, 0, 180)];
    let table = format!("age,belt,y\n{}", groups.map(|(age, belt, dead)| line(age, belt, dead)).concat());
    let rules = server.train(table, json!({"params": {"max_features": 1}})).rules();
    assert_eq!(rules.matches(" age ").count(), 1, "{rules}");
    assert!(
        ["age     under 40 ", " 40 to under 60 ", " 60 or more ", "belt    0 "].iter().all(|part| rules.contains(part)),
        "{rules}"
    );
}

#[test]
fn a_card_names_the_column_the_cut_and_the_default() {
    let server = Server::start();
    let trained = server.train(repeated("temp,y / 36.5,well / 39.5,ill", 10), json!({"positive_class": "ill"}));
    let expected = "\
Predict y = ill when the points add up to 1 or more.
Otherwise predict y = well.

  column  value       points
  temp    under 38         0
          38 or more      +2
          unknown         +1

  total  chance of ill  in training
      0             5%      0 of 10
      1            50%       0 of 0
      2            95%     10 of 10

Take one row from each part. A blank or a value that is not listed is unknown.
The unknown has the average points of its column.
";
    assert_eq!(trained.rules(), expected);
    assert!(trained.get("/rules?format=markdown").text().contains(
        "| column | value | points |\n| :-- | :-- | --: |\n| `temp` | under 38 | 0 |\n|  | 38 or more | +2 |\n"
    ));
    let latex = trained.get("/rules?format=latex").text();
    assert!(
        latex.contains(r"\mathbf{1}\{\text{temp} \geq 38\}")
            && latex.contains(r"\text{ill} & \text{if } S \geq 1 \\ \text{well} & \text{otherwise}"),
        "{latex}"
    );
    let range = &trained.characteristics()[0]["attributes"][1];
    assert_eq!(*range, json!({"text": "38 or more", "kind": "range", "at_least": 38.0, "points": [2.0]}));
    let expected = "\
column,value,kind,at_least,over,under,at_most,policy,points
,,start,,,,,,0
temp,under 38,range,,,38,,,0
temp,38 or more,range,38,,,,,2
temp,unknown,unknown,,,,,average,1
";
    assert_eq!(trained.get("/rules?format=csv").text(), expected);
}

#[test]
fn the_file_the_text_json_and_csv_all_have_the_printed_points() {
    let server = Server::start();
    let scaled = json!({"algorithm": "additive", "positive_class": "default", "scaling": {"points": 600, "odds": 20, "double": 20}});
    for request in [scaled, json!({"task": "regression", "target": "debt_ratio"})] {
        let trained = server.train(LOANS, request);
        let points = |characteristics: &[Value]| {
            let attributes = characteristics.iter().flat_map(|own| own["attributes"].items());
            attributes.map(|attribute| attribute["points"][0].number()).collect_vec()
        };
        let last_cell = |line: &str| line.rsplit([' ', ',']).next().unwrap().parse::<f64>().unwrap();
        let rules = trained.rules();
        let printed = rules.split("\n\n").nth(1).unwrap().lines().skip(1).map(last_cell).collect_vec();
        assert!(printed.iter().any(|points| *points < 0.0 || points.fract() != 0.0), "{rules}");
        assert_eq!(points(&trained.characteristics()), printed);
        assert_eq!(points(trained.model["definition"]["rule"]["card"]["characteristics"].items()), printed);
        assert_eq!(trained.get("/rules?format=csv").text().lines().skip(2).map(last_cell).collect_vec(), printed);
    }
}

#[test]
fn only_a_card_has_csv_and_no_cell_of_it_is_a_formula() {
    let server = Server::start();
    server.train(IRIS, json!({"algorithm": "hypercube"})).get("/rules?format=csv").refused(
        422,
        "invalid_parameter",
        &["card"],
    );
    let csv = server.train(repeated("=1+1,y / -x,a / b,b", 10), json!({})).get("/rules?format=csv").text();
    assert!(csv.contains("\n'=1+1,'-x,levels,"), "{csv}");
}

#[test]
fn a_tiny_threshold_prints_short_and_exact() {
    let server = Server::start();
    let trained = server.train(repeated("x,y / 0.0000002,a / 0.0000004,b", 10), json!({}));
    assert_eq!(trained.conditions(), ["x >= 3e-7"]);
    assert_eq!(trained.labels(json!([{"x": 2.9e-7}, {"x": 3e-7}])), ["a", "b"]);
}

#[test]
fn a_count_gets_a_whole_threshold_that_also_holds_for_fractions() {
    let server = Server::start();
    let trained = server.train(repeated("kids,y / 1,a / 2,b / ,a", 10), json!({}));
    assert_eq!(trained.conditions(), ["kids >= 2"]);
    assert_eq!(trained.labels(json!([{"kids": 1.7}, {"kids": 2}, {"kids": null}])), ["a", "b", "a"]);
}

#[test]
fn a_missing_value_has_its_own_line_and_the_points_add_up_to_the_score() {
    let server = Server::start();
    let trained = server.train(repeated("income,y / ,bad / 10,ok / 90,ok", 10), json!({}));
    assert_eq!(trained.table(), ["income: any: 0", "income: missing: 3", "income: unknown: 1"]);
    let prediction = &trained.try_predict("explain=true", json!([{"income": null}])).json()["predictions"][0];
    assert_eq!(
        (&prediction["label"], &prediction["score"], &prediction["reasons"][0]["points"]),
        (&json!("bad"), &json!(3), &json!(3.0))
    );
    assert_eq!(prediction["reasons"][0]["text"], "income is missing");
}

#[test]
fn a_constant_model_prints_and_predicts_the_majority_whichever_label_that_is() {
    let server = Server::start();
    for (common, rare) in [("keep", "drop"), ("drop", "keep")] {
        let table = format!("x,y\n{}1,{common}\n1,{rare}\n", format!("1,{common}\n2,{common}\n").repeat(9));
        for algorithm in ["cpnet", "additive", "hyperplane", "hypercube"] {
            let trained = server.train(&table, json!({"algorithm": algorithm}));
            assert!(
                trained.rules().starts_with(&format!("Predict y = {common} for every row.")),
                "{}",
                trained.rules()
            );
            assert_eq!(trained.labels(json!([{"x": 1}, {}])), [common; 2]);
            assert_eq!(network::label(&trained.get("/export?format=network").json(), &json!({})), common);
        }
    }
}

#[test]
fn users_text_stays_text_in_every_format() {
    let server = Server::start();
    let table = repeated(
        "plan=gold,\"a\nb|`c`\",class / O'Neil,1,$\\end{x}_ / Lee,1,<b>no</b> / Lee,5,$\\end{x}_ / Lee,1,<b>no</b>",
        20,
    );
    let trained = server.train(table, json!({"positive_class": "$\\end{x}_"}));
    assert_eq!(trained.features(), ["plan=gold", "a\nb|`c`"]);
    assert_eq!(
        trained.conditions().into_iter().sorted().collect_vec(),
        ["\"a\\u000ab|`c`\" >= 4", "\"plan=gold\" is \"O'Neil\""]
    );
    let markdown = trained.get("/rules?format=markdown").text();
    assert!(
        markdown.contains("| ``\"a\\u000ab\\|`c`\"`` | under 4 |") && markdown.contains("`class = \"<b>no</b>\"`"),
        "{markdown}"
    );
    let latex = trained.get("/rules?format=latex").text();
    assert!(
        latex.contains(r"\$\textbackslash{}\textbackslash{}end\{x\}\_") && latex.matches(r"\end{").count() == 2,
        "{latex}"
    );
}

#[test]
fn a_rules_notes_reach_every_format_as_text() {
    let server = Server::start();
    let table = repeated("<i>,late,y / 1,-7,no / 9,2,yes / 1,3,no / 9,-7,yes", 20);
    let request = json!({"special_values": [-7], "decision": {"min_sensitivity": 0.9}, "features": ["<i>"]});
    let mut file = server.train(table, request).model;
    let sum = json!([{"column": "<i>", "coefficient": 1}, {"column": "late", "coefficient": 1}]);
    file["definition"]["rule"]["card"]["characteristics"].as_array_mut().unwrap().extend([
        json!({"sum": sum, "attributes": [{"when": {"from": 5}}]}),
        json!({"column": "late", "attributes": [{"when": {"special": -7}}]}),
    ]);
    file["definition"]["features"][0]["field"]["unit"] = json!("s");
    let id = server.post("/v1/models", &file).json()["id"].as_str().unwrap().to_owned();
    let rules = |format: &str| server.get(&format!("/v1/models/{id}/rules?format={format}")).text();
    assert!(rules("markdown").contains(r#"`"<i>"` is in seconds."#));
    for text in ["latex", "json"].map(rules) {
        assert!(text.contains("If late is -"), "{text}");
        assert!(text.contains("is in seconds.") && !text.contains('\u{1}') && !text.contains("u0001"), "{text}");
    }
}

#[test]
fn the_networks_example_is_its_own_forward_pass() {
    let server = Server::start();
    let weights = server.train(IRIS, json!({"algorithm": "hypercube"})).get("/export?format=network").json();
    let kinds = weights["layers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|layer| layer.get("activation").unwrap_or(&layer["type"]))
        .collect_vec();
    assert_eq!(kinds, ["relu", "identity", "max", "softmax"]);
    let example = |part: &str| serde_json::from_value::<Vec<f64>>(weights["example"][part].clone()).unwrap();
    assert!(
        network::outputs_of(&weights, example("inputs"))
            .iter()
            .zip_eq(example("softmax"))
            .all(|(ours, theirs)| (ours - theirs).abs() < 1e-9)
    );
}
