//! Round moments. A reader finds the first of a month round, and not a round number of seconds since 1970.

use jiff::Timestamp;
use jiff::tz::Offset;

use crate::table::ColumnType;

/// Finds round values in a column of dates or of times.
#[derive(Clone, Copy, Debug)]
pub struct Calendar {
    /// The seconds in one unit of the column: a day or a second.
    seconds: f64,
}

impl Calendar {
    pub fn new(kind: ColumnType) -> Option<Self> {
        kind.is_time().then_some(Self { seconds: kind.seconds_in_a_step() })
    }

    /// The starts of the value's year, month, day, hour, minute and second.
    fn starts(self, value: f64) -> impl Iterator<Item = f64> {
        let second = (value * self.seconds).floor();
        let start_of = move |length: f64| (second / length).floor() * length;
        let date = Timestamp::from_second(second as i64).ok().map(|time| Offset::UTC.to_datetime(time).date());
        let days = date.into_iter().flat_map(|date| [date.day_of_year(), date.day().into(), 1]);
        let starts = days.map(move |day| start_of(86_400.0) - 86_400.0 * f64::from(day - 1));
        let hours = [3600.0, 60.0, 1.0].map(start_of).into_iter().filter(move |_| self.seconds == 1.0);
        starts.chain(hours).map(move |start| start / self.seconds)
    }

    pub fn roundest_between(self, low: f64, high: f64) -> Option<f64> {
        self.starts(high).find(|start| *start >= low)
    }

    /// What a reader must compare: 1 for the start of a year, 2 for that of a month, and so on.
    pub fn digits(self, value: f64) -> u32 {
        self.starts(value).take_while(|start| *start < value).count() as u32 + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_of_a_month_is_rounder_than_that_of_a_day() {
        // Day 19,754 is the first of February 2024.
        let [days, seconds] = [ColumnType::Date, ColumnType::Datetime].map(|kind| Calendar::new(kind).unwrap());
        assert_eq!(days.roundest_between(19_740.0, 19_770.5), Some(19_754.0));
        assert_eq!(days.roundest_between(19_755.2, 19_755.9), None);
        assert_eq!(seconds.roundest_between(-90_000.0, -100.0), Some(-86_400.0));
        assert_eq!([19_723.0, 19_754.0, 19_755.0].map(|day| days.digits(day)), [1, 2, 3]);
    }
}
