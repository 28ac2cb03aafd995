//! A request made ready to train. A submission, a worker and the library all come this way.

use std::borrow::Cow;

use super::censoring::looks_censored;
use super::memory;
use super::plan::Plan;
use super::refitting::RefitParent;
use super::train::{Trained, train};
use crate::diagnostics::{ErrorCode, Refusal, Warning, WarningCode, listed};
use crate::learn::evaluation::Evaluation;
use crate::learn::refit::{Refit, widened};
use crate::learn::request::Request;
use crate::learn::request::bins::given_ranges;
use crate::learn::request::column_labels::LabelledColumns;
use crate::learn::request::declared::{declared_fields, target_codes, with_field};
use crate::learn::request::naming::{check_alias_name, check_naming};
use crate::learn::request::roles::Roles;
use crate::learn::request::settings::{AdditiveSettings, CpNetSettings, Learner, invalid};
use crate::learn::run::Environment;
use crate::table::{Column, ColumnType, Field, TableSource, column_named};
use crate::validate::{ExposureColumns, Overlap, RowDigest, RowWeights, TestSchema, TestSet, WeightColumn, WeightKind};

pub struct Prepared {
    pub(super) plan: Plan,
    /// The positions of the columns to learn from.
    features: Vec<usize>,
    /// The positions of the target, the time at risk and any counts, which tell rows apart too.
    outcomes: Vec<usize>,
    ambiguity: Option<Refusal>,
    /// The features' fields, if the request declares special values or orders, or is a refit.
    declared: Option<Vec<Field>>,
    test_set: Option<TestSet<'static>>,
}

impl Prepared {
    /// Checks all that can be checked without training. `test_table` is the one that the request's evaluation
    /// names, and `refit` has the model that it refits. A job that may need more than `most_bytes` is refused.
    pub fn new<T: TableSource>(
        request: &Request,
        refit: Option<RefitParent>,
        table: &T,
        test_table: Option<&T>,
        most_bytes: u64,
    ) -> Result<Self, T::Error> {
        check_naming(request.name.as_deref(), request.tags.as_ref())?;
        request.check_task()?;
        let parent = refit.as_ref().map(|refit| refit.model);
        let roles = Roles::assign(request, parent, table.profiles())?;
        // No column is read for a job that cannot fit.
        let test_bytes = test_table.map_or(0, |test_table| 16 * (test_table.rows() * roles.features.len()) as u64);
        check_memory(memory::at_least(roles.features.len(), table.rows()) + test_bytes, most_bytes)?;
        let mut target = table.column(roles.target)?;
        target.field.special_values = target_codes(request, parent, &target)?;
        let column = |position: Option<usize>| position.map(|position| table.column(position)).transpose();
        let exposures =
            roles.exposure_end.map(|end| ExposureColumns::load(table, roles.exposure_start, end)).transpose()?;
        let mut plan = Plan::check(
            request,
            table.profiles(),
            &roles,
            target,
            column(roles.weight)?,
            exposures,
            column(roles.split_column)?,
        )?;
        let fields =
            || roles.features.iter().map(|&position| joined_field(table, position)).collect::<Result<Vec<_>, _>>();
        plan.warnings.extend(joined_levels(&roles, table)?);
        plan.warnings.extend(looks_censored(&plan, table)?);
        let declared = match parent {
            Some(parent) => {
                let field = |&position: &usize| {
                    let column = table.column(position)?.with_spellings_joined();
                    let column = read_anew(&column, &widened(parent, &column))?;
                    // An older parent may have a level for each spelling. They are joined too, unless each has a rank.
                    let is_ordered = request.ordered.iter().flatten().any(|(name, _)| name.trim() == column.field.name);
                    Ok::<_, T::Error>(if is_ordered { column.field } else { column.with_spellings_joined().field })
                };
                let fields = declared_fields(request, roles.features.iter().map(field).collect::<Result<_, _>>()?)?;
                let refit = plan.recipe.refit.insert(Refit::new(parent, &fields, &plan.task.target)?);
                plan.memory += memory::for_refit(refit.most_lines(), table.rows());
                plan.warnings.extend(request.not_inherited(parent));
                Some(fields)
            }
            None if request.special_values.is_some() || request.ordered.is_some() => {
                Some(declared_fields(request, fields()?)?)
            }
            None => None,
        };
        if let Learner::Additive(AdditiveSettings { bins, .. }) | Learner::CpNet(CpNetSettings { bins, .. }) =
            &mut plan.recipe.learner
            && request.bins.is_some()
        {
            *bins = given_ranges(request, &declared.clone().map_or_else(fields, Ok)?)?;
        }
        if let Some(given) = &request.labels {
            given.keys().try_for_each(|name| column_named(table.profiles(), "labels", name).map(drop))?;
            let (features, task) = (&declared.clone().map_or_else(fields, Ok)?, &mut plan.task);
            let (target_column, target, target_codes) = (&task.target_column, &task.target, &task.target_codes);
            let (labels, warning) = LabelledColumns { features, target_column, target, target_codes }.resolve(given)?;
            task.labels = labels;
            plan.warnings.extend(warning);
        }
        check_memory(plan.memory + test_bytes, most_bytes)?;
        let are_counts = matches!(plan.row_weights, RowWeights::Counts(_));
        let mut test_set = None;
        if let Some(test_table) = test_table {
            let kind = if are_counts { WeightKind::Counts } else { WeightKind::Sampling };
            let reading = TestSchema {
                fields: declared.clone().map_or_else(fields, Ok)?,
                target_column: &request.target,
                target: &plan.task.target,
                target_codes: &plan.task.target_codes,
                weight_column: request.weight_column.as_deref().map(|name| WeightColumn { name, kind }),
            };
            test_set = Some(TestSet::read(test_table, "evaluation.dataset_id", reading)?);
            plan.warnings.extend(overlap_in_roles(&roles, table, test_table)?.warning());
        }
        refit.into_iter().for_each(|refit| refit.drop_flattering_evaluation(&mut plan));
        check_promotion(request, &plan.evaluation)?;
        Ok(Self {
            ambiguity: request.ambiguity(&plan.task.target, &plan.row_weights),
            outcomes: roles.outcomes().chain(roles.weight.filter(|_| are_counts)).collect(),
            features: roles.features,
            plan,
            declared,
            test_set,
        })
    }

    /// Refuses a request that could be read in two ways. A stored job is spared this, since it was accepted.
    pub fn unambiguous(self) -> Result<Self, Refusal> {
        self.ambiguity.clone().map_or(Ok(self), Err)
    }

    /// What a model keeps in order to know its training rows again. `features` are those that were loaded.
    pub fn row_digest<T: TableSource>(&self, table: &T, features: &[Column]) -> Result<RowDigest, T::Error> {
        let outcomes = self.outcomes.iter().map(|&position| table.column(position).map(Cow::Owned));
        let columns = features.iter().map(|column| Ok(Cow::Borrowed(column))).chain(outcomes);
        RowDigest::new(table.rows(), columns).map(RowDigest::compact)
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.plan.warnings
    }

    /// The columns to learn from, which a submission has no need of.
    pub fn load_features<T: TableSource>(&self, table: &T) -> Result<Vec<Column>, T::Error> {
        let columns = self.features.iter().map(|&position| table.column(position).map(Column::with_spellings_joined));
        match &self.declared {
            Some(fields) if self.plan.recipe.refit.is_some() => {
                columns.zip(fields).map(|(column, field)| Ok(read_anew(&column?, field)?)).collect()
            }
            Some(fields) => columns.zip(fields).map(|(column, field)| Ok(with_field(column?, field))).collect(),
            None => columns.collect(),
        }
    }

    /// A run that is stopped still returns its best model.
    pub fn train(&self, features: Vec<Column>, environment: Environment) -> Result<Trained, Refusal> {
        Ok(train(&self.plan, features, self.test_set.as_ref(), environment)?)
    }
}

fn check_promotion(request: &Request, evaluation: &Evaluation) -> Result<(), Refusal> {
    let Some(promote) = &request.promote else { return Ok(()) };
    check_alias_name("promote.alias", &promote.alias)?;
    let detail = match (evaluation, &request.refit) {
        (Evaluation::None, None) => "it compares two models on unseen rows. Add an `evaluation`, such as a holdout.",
        (Evaluation::None, Some(_)) => {
            "it compares two models on unseen rows. A refit needs an `evaluation` on rows that did not choose its ranges."
        }
        _ => return Ok(()),
    };
    Err(invalid("promote", detail))
}

/// Whether `test_table` holds rows of `table`, in the columns that `request` gives a role.
pub fn overlap_with_training<T: TableSource>(
    request: &Request,
    table: &T,
    test_table: &T,
) -> Result<Overlap, T::Error> {
    overlap_in_roles(&Roles::assign(request, None, table.profiles())?, table, test_table)
}

/// It compares the columns that both tables have.
fn overlap_in_roles<T: TableSource>(roles: &Roles, table: &T, test_table: &T) -> Result<Overlap, T::Error> {
    let positions = roles.features.iter().copied().chain(roles.outcomes()).chain(roles.weight);
    let is_shared =
        |&position: &usize| column_named(test_table.profiles(), "", &table.profiles()[position].name).is_ok();
    RowDigest::new(table.rows(), positions.filter(is_shared).map(|position| table.column(position)))?
        .overlap(test_table)
}

/// A column's field, with one level for all spellings of it. Its cells are read only if some must be joined.
fn joined_field<T: TableSource>(table: &T, position: usize) -> Result<Field, T::Error> {
    let field = table.field(position)?;
    if field.spellings_to_join().is_empty() {
        Ok(field)
    } else {
        Ok(table.column(position)?.with_spellings_joined().field)
    }
}

/// Warns of the features in which levels are joined.
fn joined_levels<T: TableSource>(roles: &Roles, table: &T) -> Result<Option<Warning>, T::Error> {
    let mut names = Vec::new();
    for &position in roles.features.iter().filter(|&&own| table.profiles()[own].kind == ColumnType::Category) {
        if !table.field(position)?.spellings_to_join().is_empty() {
            names.push(table.profiles()[position].name.as_str());
        }
    }
    let message = format!(
        "In {}, values that differ only in letter case count as one level, under its commonest spelling.",
        listed(names.iter().copied())
    );
    Ok((!names.is_empty()).then(|| Warning::new(WarningCode::MergedLevels, message)))
}

fn read_anew(column: &Column, field: &Field) -> Result<Column, Refusal> {
    Ok(Column { field: field.clone(), values: field.reread(column, &Vec::from_iter(0..column.values.len()))? })
}

pub fn check_memory(needed: u64, most_bytes: u64) -> Result<(), Refusal> {
    if needed <= most_bytes {
        return Ok(());
    }
    let detail = format!(
        "This may need {} MB or more, and the server allows {} MB. \
         Use fewer rows or columns, or raise --job-memory-mb.",
        needed.div_ceil(1 << 20),
        most_bytes >> 20,
    );
    Err(Refusal::new(ErrorCode::JobTooLarge, detail))
}
