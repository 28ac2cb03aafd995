//! A hyperplane's reasons: the rows that it gives up on, and rows that none could get all right.

use itertools::Itertools;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::decimal::Decimal;
use crate::learn::sample::Sample;
use crate::model::Input;
use crate::separate::{Examples, Monitor, tree};

/// Conflicts are sought among about this many cells of the table.
const SEARCHED_CELLS: usize = 1 << 15;
/// With more inputs, only two equal rows are sought.
const MOST_INPUTS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Evidence {
    /// The training rows that the model gets wrong. The dataset's first row is 1.
    pub given_up_rows: Vec<usize>,
    /// Absent if the model makes no error, or if no conflict turned up in time.
    pub conflict: Option<Conflict>,
}

/// Rows that no hyperplane over these inputs gets all right (Lemma 1 of the CPNet paper).
///
/// To check: multiply each row's values by its coefficient, and add them up by label. Both labels
/// give the same sums, and their coefficients add up to the same, so their averages are the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Conflict {
    /// A number column's name, or a statement that counts 1 or 0. Of more than 1,000, those that are 0 in all of the
    /// rows are left out.
    pub inputs: Vec<String>,
    pub rows: Vec<ConflictRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ConflictRow {
    pub row: usize,
    pub label: String,
    /// A whole number, as text because it can be too long for a double.
    pub coefficient: String,
    /// One for each input, with the stand-in where a number is missing.
    pub values: Vec<f64>,
}

/// A row of a conflict, by its index in the sample.
struct Member {
    row: usize,
    coefficient: BigInt,
}

/// `wrong_rows` must rise. The conflict is over `features`.
pub fn gather(
    sample: &Sample,
    class: usize,
    wrong_rows: &[usize],
    features: &[usize],
    monitor: &dyn Monitor,
) -> Evidence {
    let given_up_rows = wrong_rows.iter().map(|&row| sample.source_rows[row] + 1).collect();
    if wrong_rows.is_empty() {
        return Evidence { given_up_rows, conflict: None };
    }
    // Every level counts, since rows that differ only in a level that is left out are no conflict.
    let inputs = features.iter().flat_map(|&feature| sample.inputs_without_values(feature, usize::MAX)).collect_vec();
    let rows = searched_rows(sample, wrong_rows, inputs.len().min(MOST_INPUTS));
    let members = twins(sample, &rows, features).or_else(|| search(sample, class, &rows, &inputs, monitor));
    let is_true = |members: &Vec<Member>| {
        members.iter().any(|member| wrong_rows.binary_search(&member.row).is_ok())
            && balances(sample, class, members, &inputs)
    };
    Evidence { given_up_rows, conflict: members.filter(is_true).map(|members| described(sample, &members, inputs)) }
}

fn value(sample: &Sample, input: Input, row: usize) -> f64 {
    input.value(sample.columns[input.feature()].values[row])
}

/// Every conflict holds a wrong row, so a large table is thinned to those and a spread of the rest.
fn searched_rows(sample: &Sample, wrong_rows: &[usize], inputs: usize) -> Vec<usize> {
    let most = SEARCHED_CELLS / (inputs + 1) + 4 * inputs;
    let spread = (0..sample.rows()).step_by(sample.rows() / most + 1);
    wrong_rows.iter().copied().take(most / 4).merge(spread).dedup().collect()
}

/// Two rows with the same cells and different labels.
fn twins(sample: &Sample, rows: &[usize], features: &[usize]) -> Option<Vec<Member>> {
    let cells =
        |row: usize| features.iter().map(|&feature| sample.columns[feature].values[row].to_bits()).collect_vec();
    let mut first_with = foldhash::HashMap::default();
    let mut pairs = rows.iter().map(|&row| [*first_with.entry(cells(row)).or_insert(row), row]);
    let pair = pairs.find(|&[first, second]| sample.outcomes.labels[first] != sample.outcomes.labels[second])?;
    Some(pair.map(|row| Member { row, coefficient: 1.into() }).into())
}

fn search(
    sample: &Sample,
    class: usize,
    rows: &[usize],
    inputs: &[Input],
    monitor: &dyn Monitor,
) -> Option<Vec<Member>> {
    if inputs.len() > MOST_INPUTS {
        return None;
    }
    let column = |&input: &Input| rows.iter().map(|&row| value(sample, input, row)).collect_vec();
    let columns = inputs.iter().map(column).collect_vec();
    let signs =
        rows.iter().map(|&row| if sample.outcomes.labels[row] as usize == class { 1 } else { -1 }).collect_vec();
    let found = tree::small_conflict(&Examples::new(columns.iter().map(Vec::as_slice).collect(), &signs), monitor)?;
    Some(found.into_iter().map(|(index, coefficient)| Member { row: rows[index], coefficient }).collect())
}

/// The check that a user is told to make, in exact arithmetic. It shares nothing with the search.
fn balances(sample: &Sample, class: usize, members: &[Member], inputs: &[Input]) -> bool {
    let signed = |member: &Member| {
        &member.coefficient * if sample.outcomes.labels[member.row] as usize == class { 1 } else { -1 }
    };
    let cancels = |values: Vec<f64>| {
        let decimals = values.into_iter().map(Decimal::from_f64).collect_vec();
        let least = decimals.iter().map(|decimal| decimal.exponent).min().unwrap_or(0);
        let whole = |decimal: &Decimal| decimal.digits * BigInt::from(10).pow(decimal.exponent.abs_diff(least));
        members.iter().zip(&decimals).map(|(member, decimal)| signed(member) * whole(decimal)).sum::<BigInt>()
            == BigInt::ZERO
    };
    members.iter().all(|member| member.coefficient > BigInt::ZERO)
        && cancels(vec![1.0; members.len()])
        && inputs.iter().all(|&input| cancels(members.iter().map(|member| value(sample, input, member.row)).collect()))
}

fn described(sample: &Sample, members: &[Member], mut inputs: Vec<Input>) -> Conflict {
    if inputs.len() > MOST_INPUTS {
        inputs.retain(|&input| members.iter().any(|member| value(sample, input, member.row) != 0.0));
    }
    let row = |member: &Member| ConflictRow {
        row: sample.source_rows[member.row] + 1,
        label: sample.task.target.classes()[sample.outcomes.labels[member.row] as usize].clone(),
        coefficient: member.coefficient.to_string(),
        values: inputs.iter().map(|&input| value(sample, input, member.row)).collect(),
    };
    let name = |input: Input| match (input, &sample.columns[input.feature()].field) {
        (Input::Number { .. }, field) => field.name.clone(),
        (Input::Level { level, .. }, field) => format!("{} is {}", field.name, field.levels[level]),
        (Input::Missing { .. }, field) => format!("{} is missing", field.name),
    };
    Conflict {
        inputs: inputs.iter().copied().map(name).collect(),
        rows: members.iter().map(row).sorted_by_key(|row| row.label.clone()).collect(),
    }
}
