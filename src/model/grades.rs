//! Named grades of risk, such as a bank's master scale or a tariff's classes.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::Target;
use super::labels::check_line;

const MOST_GRADES: usize = 50;

/// A row has the first grade whose limit its printed risk does not pass. The last grade needs no limit.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grade {
    pub name: String,
    /// The greatest probability of the positive class, or of the event.
    #[schema(minimum = 0, maximum = 1)]
    pub max_probability: Option<f64>,
    /// For task `rate`: the greatest rate.
    #[schema(minimum = 0)]
    pub max_rate: Option<f64>,
    /// For task `survival`: the horizon by which the risk is graded, the same for all grades. The last by default.
    pub horizon: Option<f64>,
}

impl Grade {
    pub fn limit(&self) -> Option<f64> {
        self.max_probability.or(self.max_rate)
    }

    /// The index of the grade that a risk or a rate has. There must be some.
    #[inline]
    pub fn index(grades: &[Self], risk: f64) -> usize {
        grades[..grades.len() - 1].partition_point(|grade| grade.limit().is_some_and(|limit| risk > limit))
    }

    /// The fault is worded to follow "grades: ".
    pub fn check_all(grades: &[Self], target: &Target, is_a_card: bool) -> Result<(), String> {
        let Some((last, others)) = grades.split_last() else { return Ok(()) };
        let is_rate = matches!(target, Target::Rate { .. });
        let limit = if is_rate { "max_rate" } else { "max_probability" };
        let has_other_limit = |own: &Self| if is_rate { own.max_probability.is_some() } else { own.max_rate.is_some() };
        let limits = || grades.iter().filter_map(Self::limit);
        let horizons = || grades.iter().filter_map(|grade| grade.horizon);
        let fault = match target {
            Target::Multiclass { .. } | Target::Amount => {
                "they need a risk, as two classes, a time to an event and a rate have".to_owned()
            }
            _ if !is_a_card => "only a card has scores to grade. Use the algorithm additive or cpnet".to_owned(),
            _ if grades.len() > MOST_GRADES => format!("use at most {MOST_GRADES}"),
            _ if !grades.iter().map(|grade| &grade.name).all_unique() => "two have the same name".to_owned(),
            _ if grades.iter().any(has_other_limit) || others.iter().any(|grade| grade.limit().is_none()) => {
                format!("give each but the last a `{limit}`, and no other limit")
            }
            _ if !limits().is_sorted_by(|a, b| a < b) || limits().any(|own| own < 0.0 || (own > 1.0 && !is_rate)) => {
                format!(
                    "each `{limit}` must lie above the one before, {}",
                    if is_rate { "from 0" } else { "from 0 to 1" }
                )
            }
            _ if last.limit().is_some_and(|own| is_rate || own < 1.0) => {
                format!("the last one must take all that is left, so leave its `{limit}` out")
            }
            _ if !horizons().all_equal() || horizons().any(|own| target.horizon_index(own).is_none()) => {
                "`horizon` must be one of the model's horizons, and the same for all".to_owned()
            }
            _ => return grades.iter().try_for_each(|grade| check_line(&grade.name)),
        };
        Err(fault)
    }
}
