//! The SELECT: a step for the cells, one for each layer of the program, and the outputs ahead of the table's columns.
//!
//! The steps see only each other's names, so no column of the table can be mistaken for one of theirs.

use itertools::Itertools;

use super::dialect::SqlDialect;
use super::printer::{BREAK, Sql};
use crate::diagnostics::{ErrorCode, Refusal, quoted};
use crate::model::{Definition, Feature, Target};
use crate::render::export::answers::{Answers, REFUSED};
use crate::render::export::language::Language;
use crate::render::export::outputs::{Kind, Outputs};
use crate::render::export::program::Program;
use crate::render::export::translation::TOTAL;
use crate::render::text::text_as_comment;

/// SQLite refuses an expression deeper than 1,000, and each operator of a chain is one level.
const LONGEST_CHAIN: usize = 600;
/// SQLite has each output work out its own steps, so a query can be many times as long as its rule.
const LONGEST_QUERY: usize = 64 << 20;

pub struct SqlOptions<'a> {
    pub dialect: SqlDialect,
    pub schema: Option<&'a str>,
    pub table: &'a str,
    pub outputs: &'a Outputs,
    pub is_typed: bool,
}

/// A column of the result.
struct Output<'a> {
    name: String,
    value: String,
    variables: Vec<&'a str>,
}

struct Query<'a> {
    model: &'a Definition,
    options: &'a SqlOptions<'a>,
    program: &'a Program,
    /// Whether the program counts a row's refused cells.
    refuses: bool,
}

pub fn sql(model: &Definition, options: &SqlOptions) -> Result<String, Refusal> {
    let dialect = options.dialect;
    let mut answers = Answers::new(model);
    let refuses = answers.count_refused_cells(model);
    answers.program = answers.program.with_sums_of_at_most(LONGEST_CHAIN);
    answers.program.layers.extend(options.outputs.reasons.as_ref().map(|reasons| reasons.cases.clone()));
    let query = Query { model, options, program: &answers.program, refuses };
    let outputs = query.outputs(&answers, None);
    let mut comment = text_as_comment(model, "--");
    if dialect == SqlDialect::Spark {
        query.check_names_for_spark(&outputs)?;
        comment = comment.replace("${", "$ {");
    }
    let select = match dialect {
        SqlDialect::Sqlite => query.with_subqueries(&answers, &outputs)?,
        SqlDialect::Postgresql => query.with_a_lateral_join(&outputs),
        SqlDialect::Duckdb | SqlDialect::Spark => query.with_packed_rows(&outputs),
    };
    Ok(format!("{comment}\n{}\n", select.replace(BREAK, "\n")))
}

/// In brackets, on lines of its own.
fn nested(text: &str) -> String {
    format!("({}{BREAK})", indented(text))
}

fn indented(text: &str) -> String {
    format!("{BREAK}{text}").replace(BREAK, &format!("{BREAK}    "))
}

fn select(columns: impl IntoIterator<Item = String>) -> String {
    format!("SELECT{}", indented(&columns.into_iter().join(&format!(",{BREAK}"))))
}

impl Output<'_> {
    fn column(&self, dialect: SqlDialect) -> String {
        format!("{} AS {}", self.value, dialect.identifier(&self.name))
    }
}

impl<'a> Query<'a> {
    fn printer(&self, only_variable: Option<&'a str>) -> Sql<'a> {
        Sql { model: self.model, dialect: self.options.dialect, only_variable }
    }

    fn table(&self) -> String {
        let SqlOptions { dialect, schema, table, .. } = *self.options;
        format!("{} AS t", schema.into_iter().chain([table]).map(|name| dialect.identifier(name)).join("."))
    }

    fn outputs(&self, answers: &'a Answers, only_variable: Option<&'a str>) -> Vec<Output<'a>> {
        let mut sql = self.printer(only_variable);
        let Outputs { wanted, reasons } = self.options.outputs;
        let mut outputs = Vec::new();
        for (kind, name) in wanted {
            let decision = &answers.program.decision;
            match (kind, reasons) {
                (Kind::Label, _) => outputs.push(Output {
                    name: name.clone(),
                    value: sql.decision(decision),
                    variables: decision.variables(),
                }),
                (Kind::Grade, _) => {
                    outputs.push(Output { name: name.clone(), value: sql.grade(), variables: vec![TOTAL] })
                }
                (Kind::Reasons, Some(reasons)) => {
                    let variables = reasons.cases.iter().map(|case| case.name.as_str()).collect();
                    outputs.push(Output { name: name.clone(), value: sql.reasons(reasons), variables });
                }
                _ => {}
            }
            let names = match kind {
                Kind::Probabilities => {
                    self.model.target.probability_names().iter().map(|own| format!("{name}_{own}")).collect()
                }
                _ => vec![name.clone()],
            };
            for (number, name) in answers.numbers(*kind).iter().zip(names) {
                let value = self.options.dialect.as_double(&sql.number(number).to_string());
                outputs.push(Output { name, value, variables: number.variables() });
            }
        }
        for output in outputs.iter_mut().filter(|_| self.refuses) {
            output.value = format!("CASE WHEN {REFUSED} = 0 THEN {} END", output.value);
            output.variables.push(REFUSED);
        }
        outputs
    }

    fn check_names_for_spark(&self, outputs: &[Output]) -> Result<(), Refusal> {
        let columns = self
            .model
            .features
            .iter()
            .map(|feature| &feature.field.name)
            .chain(outputs.iter().map(|output| &output.name));
        let mut names = columns.map(String::as_str).chain(self.options.schema).chain([self.options.table]);
        let Some(name) = names.find(|name| name.contains("${")) else { return Ok(()) };
        let detail = format!("dialect: Spark takes `${{` in {} for one of its settings. Rename it.", quoted(name));
        Err(Refusal::new(ErrorCode::InvalidParameter, detail))
    }

    fn unreadable(&self) -> Vec<String> {
        let fields = self.model.features.iter().map(|feature| &feature.field).filter(|_| !self.options.is_typed);
        fields.filter_map(|field| self.options.dialect.is_unreadable(field)).collect()
    }

    /// The steps that these variables need, and a SELECT of `columns` from the last. The first step reads `source`,
    /// if it has one of its own, and begins with `carried`.
    fn steps(&self, variables: Vec<&str>, columns: Vec<String>, carried: Option<&str>, source: &str) -> String {
        let dialect = self.options.dialect;
        let mut sql = self.printer(None);
        let mut cells = Vec::from_iter(carried.map(str::to_owned));
        for (index, (Feature { field, .. }, named)) in
            self.model.features.iter().zip(self.model.named_levels()).enumerate()
        {
            let cell = if self.options.is_typed { dialect.typed_cell(field) } else { dialect.cell(field, &named) };
            cells.push(format!("{cell} AS {}", sql.cell(index)));
        }
        let unreadable = self.unreadable();
        let mut filter = String::new();
        if !unreadable.is_empty() {
            let any = |tests: &[String]| format!("({})", tests.join(&format!("{BREAK}OR ")));
            cells.push(format!("{} AS unreadable", unreadable.chunks(LONGEST_CHAIN).map(any).join(" OR ")));
            // NOT alone keeps a NULL. The word FALSE would name the table's column of that name in SQLite.
            filter = format!("{BREAK}WHERE NOT COALESCE(unreadable, 1 = 0)");
        }
        if cells.is_empty() {
            cells.push("1 AS one".to_owned());
        }
        // This keeps the planner from inlining a step, which would compute it again for each use.
        let fence = match dialect {
            SqlDialect::Sqlite => format!("{BREAK}LIMIT 1 OFFSET 0"),
            SqlDialect::Postgresql => format!("{BREAK}OFFSET 0"),
            SqlDialect::Duckdb | SqlDialect::Spark => String::new(),
        };
        let mut last = "hyperplain_cells".to_owned();
        let mut steps = vec![format!("{last} AS {}", nested(&(select(cells) + source + &fence)))];
        for (index, layer) in self.program.layers_for(variables).into_iter().enumerate() {
            let columns = layer.iter().map(|variable| format!("{} AS {}", sql.number(&variable.value), variable.name));
            let step = format!("{}{BREAK}FROM {last}{fence}", select(["*".to_owned()].into_iter().chain(columns)));
            last = format!("hyperplain_step_{}", index + 1);
            steps.push(format!("{last} AS {}", nested(&step)));
        }
        format!("WITH {}{BREAK}{}{BREAK}FROM {last}{filter}", steps.join(", "), select(columns))
    }

    fn steps_to(&self, outputs: &[Output], last: Option<&str>, carried: Option<&str>, source: &str) -> String {
        let columns = outputs.iter().map(|output| output.column(self.options.dialect)).chain(last.map(str::to_owned));
        self.steps(
            outputs.iter().flat_map(|output| output.variables.clone()).collect(),
            columns.collect(),
            carried,
            source,
        )
    }

    fn with_a_lateral_join(&self, outputs: &[Output]) -> String {
        let answer = nested(&self.steps_to(outputs, None, None, ""));
        format!("SELECT answer.*, t.*{BREAK}FROM {} CROSS JOIN LATERAL {answer} AS answer", self.table())
    }

    /// The table's own columns travel through the steps as one struct, so the plan has no join.
    fn with_packed_rows(&self, outputs: &[Output]) -> String {
        let is_spark = self.options.dialect == SqlDialect::Spark;
        let packed = if is_spark { "struct(t.*) AS original" } else { "struct_pack(*COLUMNS(t.*)) AS original" };
        self.steps_to(outputs, Some("original.*"), Some(packed), &format!("{BREAK}FROM {}", self.table()))
    }

    /// SQLite has no lateral join, so each output has a subquery of its own. But a table-valued function can hand on a
    /// whole number, which lets a typed query state its card only once.
    fn with_subqueries(&self, answers: &'a Answers, outputs: &[Output]) -> Result<String, Refusal> {
        let dialect = self.options.dialect;
        let is_of_the_total = |output: &Output| output.variables.iter().all(|&name| name == TOTAL);
        let is_whole =
            self.model.card().is_some_and(|card| card.start.len() == 1) && self.model.target != Target::Amount;
        let shares_total =
            self.options.is_typed && is_whole && outputs.iter().filter(|output| is_of_the_total(output)).count() > 1;
        let mut columns = Vec::new();
        let mut bytes = 0;
        for (output, sharing) in outputs.iter().zip(self.outputs(answers, Some("card.value"))) {
            let own = || nested(&self.steps(output.variables.clone(), vec![output.value.clone()], None, ""));
            let value = if shares_total && is_of_the_total(output) { sharing.value } else { own() };
            bytes += value.len();
            if bytes > LONGEST_QUERY {
                return Err(Refusal::new(
                    ErrorCode::ExportTooLarge,
                    "outputs: in SQLite these take more than 64 MB. Ask for fewer.",
                ));
            }
            columns.push(format!("{value} AS {}", dialect.identifier(&output.name)));
        }
        let total = || nested(&self.steps(vec![TOTAL], vec![format!("CAST({TOTAL} AS INTEGER)")], None, ""));
        let join = if shares_total { format!(" CROSS JOIN json_each({}) AS card", total()) } else { String::new() };
        Ok(format!("{}{BREAK}FROM {}{join}", select(columns.into_iter().chain(["t.*".to_owned()])), self.table()))
    }
}
