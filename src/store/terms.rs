//! What lists are filtered by. Each item is indexed under a few terms, such as `target:churn` or `tag:team:risk`.
//!
//! Their spelling and their signature are stored formats. They are bytes, since PostgreSQL's text cannot hold every
//! character.

use itertools::Itertools;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::sql::{Statement, Value, sql};
use crate::learn::request::Algorithm;
use crate::learn::{Request, Tags};

/// An index takes no longer key.
const LONGEST_TERM: usize = 1024;
/// In bytes. A value up to this length is never cut, and so matches only itself.
pub const LONGEST_FILTER: usize = 1000;
/// In each half of a signature.
const BITS_PER_TERM: usize = 3;

/// An item must meet all that is given.
#[derive(Clone, Default)]
pub struct Filter {
    pub name: Option<String>,
    pub tags: Vec<(String, String)>,
    pub dataset_id: Option<Uuid>,
    pub target: Option<String>,
    pub algorithm: Option<Algorithm>,
    pub sha256: Option<String>,
    /// From this time on, as [`crate::record::spell_time`] has it.
    pub created_after: Option<String>,
    pub created_before: Option<String>,
}

impl Filter {
    /// The narrowest that finds an item with this name and these tags.
    pub(super) fn for_labels(name: Option<&String>, tags: Option<&Tags>) -> Self {
        Self { name: name.cloned(), tags: tags.cloned().into_iter().flatten().collect(), ..Self::default() }
    }

    pub(super) fn for_request(request: &Request, target: &str) -> Self {
        Self {
            dataset_id: request.dataset_id,
            target: Some(target.to_owned()),
            algorithm: Some(request.chosen_algorithm()),
            ..Self::for_labels(request.name.as_ref(), request.tags.as_ref())
        }
    }

    pub(super) fn terms(&self) -> Vec<Vec<u8>> {
        let single = [
            self.name.as_ref().map(|name| format!("name:{name}")),
            self.dataset_id.map(|id| format!("dataset_id:{id}")),
            self.target.as_ref().map(|target| format!("target:{}", target.trim())),
            self.algorithm.map(|algorithm| format!("algorithm:{}", <&str>::from(algorithm))),
            self.sha256.as_ref().map(|sha256| format!("sha256:{sha256}")),
        ];
        let tags = self.tags.iter().map(|(key, value)| format!("tag:{key}:{value}"));
        single
            .into_iter()
            .flatten()
            .chain(tags)
            .map(|term| term.bytes().take(LONGEST_TERM).collect())
            .unique()
            .collect()
    }

    /// Makes these terms find the item.
    pub(super) fn index(&self, table: &str, item: i64) -> Statement {
        let terms = self.terms();
        let [first, second] = signature(&terms);
        let rows = terms.into_iter().map(|term| [Value::from(term), item.into(), first.into(), second.into()]);
        sql(format!("INSERT INTO {table} (term, item, signature_0, signature_1) VALUES")).rows(rows)
    }
}

/// A Bloom filter. With it, the index of one term passes over most items that lack another. Many items share most of
/// their terms and so their false matches, which with 64 bits would slow a few lists in a hundred.
pub(super) fn signature(terms: &[Vec<u8>]) -> [i64; 2] {
    let digests = terms.iter().map(Sha256::digest).collect_vec();
    [0, 1].map(|half| {
        let hashes = digests.iter().flat_map(|digest| &digest[half * BITS_PER_TERM..][..BITS_PER_TERM]);
        hashes.fold(0, |bits, hash| bits | 1 << (hash % 64))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_keeps_its_stored_bits() {
        // The SHA-256 of "abc" starts with BA 78 16 BF 8F 01, and that of nothing with E3 B0 C4 42 98 FC.
        let bits = [[58, 56, 22, 35, 48, 4], [63, 15, 1, 2, 24, 60]];
        let halves = bits.map(|half| half.into_iter().fold(0_i64, |all, bit| all | 1 << bit));
        assert_eq!(signature(&[b"abc".to_vec(), Vec::new()]), halves);
    }
}
