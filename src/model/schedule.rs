//! A card by column: the points that each range, level and special value gets from all of its lines together.

use itertools::Itertools;

use super::cells::{Cells, Feature, OneCell};
use super::condition::Condition;
use super::ladder::Ladder;
use super::line::{Line, Test};

/// Where one range of a column ends and the next begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub at: f64,
    /// Whether `at` itself belongs to the lower range.
    pub is_over: bool,
}

/// Some of a column's cells.
#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    Range { low: Option<Edge>, high: Option<Edge> },
    Levels(Vec<usize>),
    Special(f64),
    Missing,
}

/// The part of a ladder that lies in one range.
#[derive(Clone, Debug, PartialEq)]
pub struct Climb {
    pub from: f64,
    pub step: f64,
    pub rungs: usize,
    /// For each rung.
    pub points: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub span: Span,
    pub points: Vec<i64>,
    /// On top of `points`.
    pub climb: Option<Climb>,
}

/// The lines on one column alone.
pub struct Schedule<'a> {
    pub index: usize,
    feature: &'a Feature,
    lines: Vec<&'a Line>,
    outputs: usize,
}

/// An edge, and the ladder whose rung it is if it is nothing else.
#[derive(Clone, Copy)]
struct Border<'a> {
    edge: Edge,
    rung: Option<Rung<'a>>,
}

#[derive(Clone, Copy)]
struct Rung<'a> {
    ladder: &'a Ladder,
    points: &'a [i64],
    /// From 1.
    number: usize,
}

impl Edge {
    /// The least value of the upper range.
    pub fn first(self) -> f64 {
        if self.is_over { self.at.next_up() } else { self.at }
    }
}

impl Entry {
    pub fn gives_points(&self) -> bool {
        self.climb.is_some() || self.points.iter().any(|points| *points != 0)
    }
}

impl Test {
    /// Whether it is on one column that is compared as it is, so that its points can join that column's others.
    pub fn fits_a_schedule(&self) -> bool {
        match self {
            Self::Condition(Condition::Threshold { terms, .. }) => {
                matches!(terms[..], [term] if term.coefficient == 1.0)
            }
            _ => true,
        }
    }
}

impl<'a> Schedule<'a> {
    pub fn of(features: &'a [Feature], lines: &'a [Line], index: usize) -> Self {
        let is_own = |line: &&Line| line.test.lone_feature() == Some(index) && line.test.fits_a_schedule();
        let outputs = lines.first().map_or(1, |line| line.points.len());
        Self { index, feature: &features[index], lines: lines.iter().filter(is_own).collect(), outputs }
    }

    /// One for each column that a line uses, in the order of the lines.
    pub fn all(features: &'a [Feature], lines: &'a [Line]) -> Vec<Self> {
        let used = lines.iter().flat_map(|line| line.test.features()).unique();
        used.map(|index| Self::of(features, lines, index)).collect()
    }

    pub fn points(&self, row: impl Cells) -> Vec<i64> {
        let mut sums = vec![0; self.outputs];
        for line in &self.lines {
            let count = line.test.count(row) as i64;
            sums.iter_mut().zip(&line.points).for_each(|(sum, points)| *sum += points * count);
        }
        sums
    }

    /// The cells around this one that no line tells apart from it.
    pub fn span_of(&self, cell: f64) -> Span {
        let field = &self.feature.field;
        match field.amount(cell) {
            _ if cell.is_nan() => Span::Missing,
            _ if !field.is_number() => Span::Levels(Vec::from_iter((cell >= 0.0).then_some(cell as usize))),
            amount if amount.is_nan() => Span::Special(cell),
            amount => {
                let edges = self.borders().into_iter().map(|border| border.edge).collect_vec();
                let above = edges.partition_point(|edge| edge.first() <= amount);
                Span::Range { low: edges[..above].last().copied(), high: edges.get(above).copied() }
            }
        }
    }

    /// They exclude each other. Only a category that training never saw is in none.
    pub fn entries(&self) -> Vec<Entry> {
        let field = &self.feature.field;
        let flat = |span: Span, cell: f64| Entry { span, points: self.points(OneCell::of(field, cell)), climb: None };
        let mut entries = field.special_values.iter().map(|&value| flat(Span::Special(value), value)).collect_vec();
        entries.extend(if field.is_number() { self.ranges() } else { self.level_groups() });
        entries.push(flat(Span::Missing, f64::NAN));
        entries
    }

    /// A number column's rising ranges, with each rung apart, and their points.
    pub(super) fn steps(&self) -> Vec<(Span, Vec<i64>)> {
        let lows = [None].into_iter().chain(self.borders().into_iter().map(|border| Some(border.edge)));
        let starts = lows.map(|low| (low, self.points_above(low))).dedup_by(|a, b| a.1 == b.1).collect_vec();
        let highs = starts.iter().skip(1).map(|(low, _)| *low).chain([None]).collect_vec();
        starts.into_iter().zip(highs).map(|((low, points), high)| (Span::Range { low, high }, points)).collect()
    }

    fn points_above(&self, edge: Option<Edge>) -> Vec<i64> {
        self.points(OneCell { cell: f64::INFINITY, amount: edge.map_or(f64::MIN, Edge::first) })
    }

    /// Levels with the same points, in the column's order if it has one, and else by falling points.
    pub(super) fn level_groups(&self) -> Vec<Entry> {
        let field = &self.feature.field;
        let rated = |level: usize| (self.points(OneCell::of(field, level as f64)), level);
        let levels = if field.has_order() {
            field.levels_in_order().into_iter().map(rated).collect_vec()
        } else {
            let listed = self.lines.iter().flat_map(|line| match &line.test {
                Test::Condition(Condition::OneOf { levels, .. }) => &levels[..],
                _ => &[],
            });
            listed.copied().sorted().dedup().map(rated).sorted_by(|(a, _), (b, _)| b.cmp(a)).collect()
        };
        let entry = |group: &[(Vec<i64>, usize)]| Entry {
            span: Span::Levels(group.iter().map(|&(_, level)| level).collect()),
            points: group[0].0.clone(),
            climb: None,
        };
        levels.chunk_by(|(a, _), (b, _)| a == b).map(entry).collect()
    }

    /// Rising.
    fn borders(&self) -> Vec<Border<'a>> {
        let mut borders = Vec::new();
        for line in &self.lines {
            match &line.test {
                Test::Condition(Condition::Threshold { threshold, .. }) => {
                    borders.push(Border { edge: Edge { at: *threshold, is_over: false }, rung: None });
                }
                Test::Condition(_) => {}
                Test::Ladder(ladder) => {
                    let rungs = ladder.thresholds().iter().zip(1..).map(|(&at, number)| Border {
                        edge: Edge { at, is_over: !ladder.rises() },
                        rung: Some(Rung { ladder, points: &line.points, number }),
                    });
                    borders.extend(rungs);
                }
            }
        }
        borders.sort_by(|a, b| a.edge.first().total_cmp(&b.edge.first()));
        let merged = |same: &[Border<'a>]| Border { rung: same[0].rung.filter(|_| same.len() == 1), ..same[0] };
        borders.chunk_by(|a, b| a.edge.first() == b.edge.first()).map(merged).collect()
    }

    /// A ladder's start changes no points, but is where a reader expects its range to begin. It is left out if another
    /// border lies between it and the first rungs, or if no training value lies beyond it.
    fn with_starts(&self, mut borders: Vec<Border<'a>>) -> Vec<Border<'a>> {
        let [least, most] = self.feature.range.unwrap_or([f64::MIN, f64::MAX]);
        for line in &self.lines {
            let Test::Ladder(ladder) = &line.test else { continue };
            let is_its = |border: &Border| border.rung.is_some_and(|rung| std::ptr::eq(rung.ladder, ladder));
            let below = borders.partition_point(|border| border.edge.at < ladder.from);
            let is_taken = borders.get(below).is_some_and(|border| border.edge.at == ladder.from);
            let (first_two, is_outside) = match ladder.rises() {
                true => (borders.get(below..below + 2), ladder.from <= least),
                false => (below.checked_sub(2).map(|first| &borders[first..below]), ladder.from >= most),
            };
            if first_two.is_some_and(|two| two.iter().all(is_its)) && !is_taken && !is_outside {
                borders.insert(below, Border { edge: Edge { at: ladder.from, is_over: false }, rung: None });
            }
        }
        borders
    }

    fn ranges(&self) -> Vec<Entry> {
        let borders = self.with_starts(self.borders());
        let mut entries: Vec<Entry> = Vec::new();
        let mut low = None;
        let mut rest = &borders[..];
        loop {
            let run = rungs_in_a_row(rest);
            let high = rest.get(run.len()).map(|border| border.edge);
            let climb = climb_over(run);
            let foot = run.last().filter(|_| climb.as_ref().is_some_and(|climb| climb.step < 0.0));
            let points = self.points_above(foot.map(|border| border.edge).or(low));
            match entries.last_mut() {
                Some(Entry { span: Span::Range { high: end, .. }, points: same, climb: None })
                    if climb.is_none() && *same == points =>
                {
                    *end = high;
                }
                _ => entries.push(Entry { span: Span::Range { low, high }, points, climb }),
            }
            if high.is_none() {
                return entries;
            }
            low = high;
            rest = &rest[run.len() + 1..];
        }
    }
}

/// The first borders, if two or more of them are rungs of one ladder.
fn rungs_in_a_row<'b, 'a>(borders: &'b [Border<'a>]) -> &'b [Border<'a>] {
    let is_same = |a: &Border, b: &Border| a.rung.zip(b.rung).is_some_and(|(a, b)| std::ptr::eq(a.ladder, b.ladder));
    borders.chunk_by(is_same).next().filter(|run| run.len() > 1).unwrap_or_default()
}

fn climb_over(run: &[Border]) -> Option<Climb> {
    let Rung { ladder, points, number } = run.iter().filter_map(|border| border.rung).min_by_key(|rung| rung.number)?;
    Some(Climb { from: ladder.rung(number - 1)?, step: ladder.step, rungs: run.len(), points: points.to_vec() })
}
