//! The filters of a list. Each item is indexed under a few terms, such as `target:churn` or `tag:team:risk`.
//!
//! The spelling of a term is a stored format. Terms are bytes, since PostgreSQL's text cannot hold a NUL.

use itertools::{Itertools, chain};
use uuid::Uuid;

use crate::learn::request::Algorithm;
use crate::learn::{Request, Tags};
use crate::store::error::Result;
use crate::store::sql::{Row, Statement, Value, sql};

/// Terms are cut to this many bytes, since an index limits the length of its keys.
const LONGEST_TERM: usize = 1024;
/// The longest value of a filter, in bytes. Such a value is never cut, and so matches only itself.
pub const LONGEST_FILTER: usize = 1000;
/// What the term of an item's name starts with.
pub const NAME_TERM: &str = "name:";

/// An item must match every field that is set.
#[derive(Clone, Default)]
pub struct Filter {
    pub name: Option<String>,
    /// A part of the name or the id, in any letter case. No index serves it.
    pub search: Option<String>,
    pub tags: Vec<(String, String)>,
    pub dataset_id: Option<Uuid>,
    pub target: Option<String>,
    pub algorithm: Option<Algorithm>,
    pub sha256: Option<String>,
    /// The earliest time that matches, in the format of [`crate::record::spell_time`].
    pub created_after: Option<String>,
    pub created_before: Option<String>,
}

impl Filter {
    /// The filter for an item with this name and these tags.
    pub(in crate::store) fn for_labels(name: Option<&String>, tags: Option<&Tags>) -> Self {
        Self { name: name.cloned(), tags: tags.cloned().into_iter().flatten().collect(), ..Self::default() }
    }

    pub(in crate::store) fn for_request(request: &Request, target: &str) -> Self {
        Self {
            dataset_id: request.dataset_id,
            target: Some(target.to_owned()),
            algorithm: Some(request.chosen_algorithm()),
            ..Self::for_labels(request.name.as_ref(), request.tags.as_ref())
        }
    }

    /// The terms that usually match fewest items come first, since SQLite joins them in this order.
    pub(super) fn terms(&self) -> Vec<Vec<u8>> {
        let terms = chain!(
            self.name.as_ref().map(|name| format!("{NAME_TERM}{name}")),
            self.sha256.as_ref().map(|sha256| format!("sha256:{sha256}")),
            self.dataset_id.map(|id| format!("dataset_id:{id}")),
            self.tags.iter().map(|(key, value)| format!("tag:{key}:{value}")),
            self.target.as_ref().map(|target| format!("target:{}", target.trim())),
            self.algorithm.map(|algorithm| format!("algorithm:{}", <&str>::from(algorithm))),
        );
        terms.map(|term| term.bytes().take(LONGEST_TERM).collect()).unique().collect()
    }

    /// The statement that indexes an item under this filter's terms.
    pub(in crate::store) fn index(&self, table: &str, item: i64) -> Statement {
        let rows = self.terms().into_iter().map(|term| [Value::from(term), item.into()]);
        sql(format!("INSERT INTO {table} (term, item) VALUES")).rows(rows)
    }
}

/// Starts a SELECT whose first column is the name of `item`, as its table of terms has it. Read it with [`name_in`].
pub fn select_name(terms: &str, item: &str) -> Statement {
    let is_name = format!("substr(named.term, 1, {}) = $1", NAME_TERM.len());
    sql(format!("SELECT (SELECT named.term FROM {terms} named WHERE named.item = {item} AND {is_name}) AS name_term"))
        .bind(NAME_TERM.as_bytes().to_vec())
}

pub fn name_in(row: &Row) -> Result<Option<String>> {
    let term: Option<&[u8]> = row.get("name_term")?;
    Ok(term.map(|term| String::from_utf8_lossy(&term[NAME_TERM.len()..]).into_owned()))
}
