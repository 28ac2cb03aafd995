//! Predicates that no rule nests so deeply yet, in each printer that can be run here.

use proptest::prelude::*;

use super::language::Language;
use super::network::Network;
use super::program::{Decision, Number, Predicate, Program, Variable};
use super::python::Python;
use crate::model::{Basis, Comparison, Definition, FORMAT_VERSION, Feature, PerClass, Rule, Term};
use crate::table::{ColumnType, Field, UNSEEN};

/// Two numbers and a category. The printers take nothing else from a model.
fn model() -> Definition {
    let category = Field { kind: ColumnType::Category, levels: vec!["a".into(), "b".into()], ..Field::default() };
    let features = [Field::default(), Field::default(), category];
    Definition {
        format_version: FORMAT_VERSION,
        target: String::new(),
        classes: Vec::new(),
        positive_class: None,
        basis: Basis::Rows,
        aim: None,
        features: features
            .map(|field| Feature {
                field,
                range: None,
                had_missing: true,
                had_fractions: false,
                unseen_specials: Vec::new(),
            })
            .into(),
        rule: Rule::PerClass(PerClass { cards: Vec::new() }),
    }
}

fn rows() -> Vec<[f64; 3]> {
    let numbers = [f64::NAN, -1.0, 0.0, 1.0];
    itertools::iproduct!(numbers, numbers, [f64::NAN, UNSEEN, 0.0, 1.0]).map(Into::into).collect()
}

fn holds(predicate: &Predicate, row: &[f64]) -> bool {
    match predicate {
        Predicate::Compare { terms, comparison, threshold } => {
            let sum: f64 = terms.iter().map(|term| term.coefficient * row[term.feature]).sum();
            if *comparison == Comparison::AtLeast { sum >= *threshold } else { sum < *threshold }
        }
        Predicate::OneOf { feature, levels } => levels.iter().any(|&level| level as f64 == row[*feature]),
        Predicate::Missing { feature } => row[*feature].is_nan(),
        Predicate::Any(parts) => parts.iter().any(|part| holds(part, row)),
        Predicate::All(parts) => parts.iter().all(|part| holds(part, row)),
        Predicate::Not(denied) => !holds(denied, row),
    }
}

fn predicates() -> impl Strategy<Value = Predicate> {
    let term = (0..2_usize, -2..=2).prop_map(|(feature, by)| Term { feature, coefficient: f64::from(by) });
    let comparison = prop::sample::select(vec![Comparison::AtLeast, Comparison::Below]);
    let compare = (prop::collection::vec(term, 1..=2), comparison, -1..=1)
        .prop_map(|(terms, comparison, at)| Predicate::Compare { terms, comparison, threshold: f64::from(at) });
    let one_of = prop::collection::vec(0..2_usize, 1..=2).prop_map(|levels| Predicate::OneOf { feature: 2, levels });
    let missing = (0..3_usize).prop_map(|feature| Predicate::Missing { feature });
    prop_oneof![compare, one_of, missing].prop_recursive(4, 16, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 1..=3).prop_map(Predicate::Any),
            prop::collection::vec(inner.clone(), 1..=3).prop_map(Predicate::All),
            inner.prop_map(|denied| Predicate::Not(Box::new(denied))),
        ]
    })
}

/// Whether SQLite finds the predicate true, for each of `rows`.
#[cfg(feature = "server")]
async fn in_sqlite(predicate: &Predicate) -> sqlx::Result<Vec<bool>> {
    use sqlx::Connection;

    use super::sql::{Sql, SqlDialect};

    let model = model();
    let points = Sql { model: &model, dialect: SqlDialect::Sqlite, only_variable: None }
        .number(&Number::Points(1.0, predicate.clone()));
    let query = format!("SELECT {points} > 0 FROM (SELECT ? AS x1, ? AS x2, ? AS x3)");
    let mut connection = sqlx::SqliteConnection::connect(":memory:").await?;
    let mut truths = Vec::new();
    for row in rows() {
        let [first, second, level] = row.map(|cell| Some(cell).filter(|cell| !cell.is_nan()));
        let level = level.map(|level| ["unseen", "a", "b"][(level + 1.0) as usize]);
        let select = sqlx::query_scalar(sqlx::AssertSqlSafe(query.as_str())).bind(first).bind(second).bind(level);
        truths.push(select.fetch_one(&mut connection).await?);
    }
    Ok(truths)
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn the_network_gives_a_nested_predicate_its_truth(predicate in predicates()) {
        let score = Variable { name: "score".into(), value: Number::Points(1.0, predicate.clone()) };
        let decision = Decision::Threshold { score: "score".into(), threshold: 1.0, negative: 0, positive: 1 };
        let network = Network::of(&Program { layers: vec![vec![score]], decision }).unwrap();
        for row in rows() {
            let logits = network.logits(network.inputs.iter().map(|input| input.of(row[input.feature()])).collect());
            prop_assert_eq!(logits[1] > logits[0], holds(&predicate, &row), "{:?}", row);
        }
    }

    #[cfg(feature = "server")]
    #[test]
    fn sqlite_gives_a_nested_predicate_its_truth(predicate in predicates()) {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let truths = rows().iter().map(|row| holds(&predicate, row)).collect::<Vec<_>>();
        prop_assert_eq!(runtime.block_on(in_sqlite(&predicate)).unwrap(), truths);
    }
}

#[test]
fn python_has_parentheses_where_its_precedence_needs_them() {
    let model = model();
    let mut python = Python { model: &model };
    let missing = |feature| Predicate::Missing { feature };
    let either = || Predicate::Any(vec![missing(0), missing(2)]);
    let nested =
        Predicate::All(vec![either(), Predicate::Not(Box::new(either())), Predicate::Not(Box::new(missing(2)))]);
    assert_eq!(
        python.predicate(&nested).to_string(),
        "(math.isnan(x1) or x3 is None) and not (math.isnan(x1) or x3 is None) and not x3 is None"
    );
    let sum = || Number::Sum(vec![Number::Constant(0.1), Number::Points(2.0, missing(2))]);
    assert_eq!(
        python.number(&Number::Sum(vec![sum(), sum(), Number::times(-3.0, sum())])).to_string(),
        "0.1 + (2.0 if x3 is None else 0.0) + (0.1 + (2.0 if x3 is None else 0.0)) \
         + -3.0 * (0.1 + (2.0 if x3 is None else 0.0))"
    );
}
