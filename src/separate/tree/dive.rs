//! One task of a round: depth-first search below a few nodes, until its work is spent.

use super::node::{GroupChoice, GroupOrder, Node};
use super::packing::Packer;
use super::subspace::Subspace;
use crate::separate::{Examples, Monitor, Separator, Weight};

pub struct DiveResult {
    pub open: Vec<Node>,
    pub found: Option<Separator>,
    /// The least bound among the nodes that floating point could neither solve nor split.
    pub undecidable: Weight,
    pub work: usize,
}

pub struct Dive<'a> {
    examples: &'a Examples<'a>,
    order: &'a GroupOrder,
    least_errors: Weight,
    tolerance: Weight,
    monitor: &'a dyn Monitor,
    packer: Option<(GroupChoice, Packer<'a>)>,
    result: DiveResult,
}

impl<'a> Dive<'a> {
    pub fn new(
        examples: &'a Examples,
        order: &'a GroupOrder,
        least_errors: Weight,
        tolerance: Weight,
        monitor: &'a dyn Monitor,
    ) -> Self {
        let result = DiveResult { open: Vec::new(), found: None, undecidable: Weight::MAX, work: 0 };
        Self { examples, order, least_errors, tolerance, monitor, packer: None, result }
    }

    /// Expands at least one node. `nodes` has the best first.
    pub fn run(mut self, nodes: Vec<Node>, budget: usize) -> DiveResult {
        self.result.open = nodes.into_iter().rev().collect();
        while self.result.work <= budget && !self.monitor.should_stop() {
            let Some(node) = self.result.open.pop() else { break };
            if node.bound < self.limit() {
                self.expand(node);
            }
        }
        self.result
    }

    /// A node whose bound reaches this is not worth solving.
    fn limit(&self) -> Weight {
        self.least_errors - self.tolerance
    }

    fn expand(&mut self, mut node: Node) {
        let limit = self.limit();
        if self.packer.as_ref().is_none_or(|(choice, _)| *choice != node.choice) {
            let features = self.examples.features_of(self.order.allowed(&node.choice));
            let subspace = Subspace::merged(self.examples, features, self.monitor);
            self.result.work += subspace.len() * subspace.width * (subspace.width + 64);
            self.packer = Some((node.choice.clone(), Packer::new(subspace, self.monitor)));
        }
        let Some((_, packer)) = &mut self.packer else { return };
        let packed = packer.pack(node.decisions(), limit);
        self.result.work += packer.take_work();
        node.bound = node.bound.max(packed.bound);
        if node.bound >= limit {
            return;
        }
        if let Some(choices) = self.order.split(&node.choice) {
            self.result.open.extend(choices.map(|choice| Node::new(choice, node.bound)));
            return;
        }
        if let Some(found) = packer.separator_below(self.least_errors) {
            self.least_errors = found.errors;
            self.result.found = Some(found);
        }
        let limit = self.least_errors - self.tolerance;
        match packed.branch {
            _ if node.bound >= limit => {}
            Some(example) => {
                let bounds = [node.bound, node.bound.max(packed.bound + packer.unpacked(example))];
                let implied = packer.implied(packed.bound, limit, example);
                self.result.open.extend(node.children(implied, example as u32, bounds).into_iter().rev());
            }
            None if self.monitor.should_stop() => self.result.open.push(node),
            None => self.result.undecidable = self.result.undecidable.min(node.bound),
        }
    }
}
