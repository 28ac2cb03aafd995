//! An open node: which features it allows, and which examples it has decided.

use std::sync::Arc;

use itertools::Itertools;

use crate::separate::{Examples, Separator, Weight};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExampleState {
    Undecided,
    Right,
    Wrong,
}

/// An example of the node's subspace, and its state from here down.
pub type Decision = (u32, ExampleState);

#[derive(Clone)]
pub struct Node {
    pub bound: Weight,
    pub choice: GroupChoice,
    trail: Option<Arc<Trail>>,
    /// The branching decision, kept apart so that siblings share the whole trail.
    last: Option<Decision>,
}

/// Decisions shared by all the nodes below them, so that a deep frontier stays small.
struct Trail {
    decisions: Vec<Decision>,
    earlier: Option<Arc<Trail>>,
}

impl Drop for Trail {
    // The derived drop recurses, and a trail can be longer than the stack is deep.
    fn drop(&mut self) {
        while let Some(mut earlier) = self.earlier.take().and_then(Arc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}

impl Node {
    pub fn root(bound: Weight) -> Self {
        Self::new(GroupChoice::default(), bound)
    }

    pub fn new(choice: GroupChoice, bound: Weight) -> Self {
        Self { bound, choice, trail: None, last: None }
    }

    pub fn decisions(&self) -> impl Iterator<Item = Decision> {
        let trails = std::iter::successors(self.trail.as_deref(), |trail| trail.earlier.as_deref());
        trails.flat_map(|trail| trail.decisions.iter().copied()).chain(self.last)
    }

    /// The children in which `example` is right and wrong, after the decisions that this node implies.
    pub fn children(self, mut implied: Vec<Decision>, example: u32, bounds: [Weight; 2]) -> [Self; 2] {
        implied.extend(self.last);
        let trail = Some(Arc::new(Trail { decisions: implied, earlier: self.trail }));
        let child = |state, bound| Self {
            bound,
            choice: self.choice.clone(),
            trail: trail.clone(),
            last: Some((example, state)),
        };
        [child(ExampleState::Right, bounds[0]), child(ExampleState::Wrong, bounds[1])]
    }
}

/// The groups of features taken so far, and how many of the order have been considered.
#[derive(Clone, Default, PartialEq)]
pub struct GroupChoice {
    taken: Arc<[usize]>,
    considered: usize,
}

/// The order in which a search with a limit on features takes or leaves each group.
pub struct GroupOrder {
    groups: Vec<usize>,
    limit: usize,
}

impl GroupOrder {
    /// The incumbent's groups come first, since excluding those raises bounds the most.
    pub fn new(examples: &Examples, best: &Separator, limit: usize) -> Self {
        Self {
            groups: examples.groups_used(&best.normal).into_iter().chain(0..examples.groups.len()).unique().collect(),
            limit,
        }
    }

    pub fn allowed(&self, choice: &GroupChoice) -> Vec<usize> {
        let undecided = if choice.taken.len() < self.limit { &self.groups[choice.considered..] } else { &[] };
        choice.taken.iter().chain(undecided).copied().sorted().collect()
    }

    /// The two choices that exclude and include the next group. `None` once no more than `limit` groups are allowed.
    pub fn split(&self, choice: &GroupChoice) -> Option<[GroupChoice; 2]> {
        let too_many =
            choice.taken.len() < self.limit && choice.taken.len() + self.groups.len() - choice.considered > self.limit;
        too_many.then(|| {
            let with_next = choice.taken.iter().copied().chain([self.groups[choice.considered]]).collect();
            [Arc::clone(&choice.taken), with_next].map(|taken| GroupChoice { taken, considered: choice.considered + 1 })
        })
    }
}
