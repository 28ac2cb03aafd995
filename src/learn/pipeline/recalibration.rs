//! Fits a card's risks to other rows, while its points stay.

use crate::decimal::round_to_digits;
use crate::diagnostics::Refusal;
use crate::learn::cutoff;
use crate::learn::request::settings::invalid;
use crate::learn::sample::Sample;
use crate::model::{Aim, Definition, Output, Recalibration, RiskTable, Rule, Scaling, SurvivalTable, Target};
use crate::validate::{Correction, Measurement};

/// A cut-off that was placed by a risk moves to the score that now has that risk. Any other stays at its score.
pub fn recalibrate(model: &mut Definition, kind: Recalibration, rows: Option<&Sample>) -> Result<(), Refusal> {
    let corrections = fit(model, kind, rows).map_err(|fault| invalid("recalibrate", fault))?;
    let main = corrections[model.main_horizon().unwrap_or(0)];
    let by_risk = model.aim.filter(|aim| matches!(aim, Aim::MinProbability(_) | Aim::Costs(_))).or(even_odds(model));
    let Rule::Card(card) = &mut model.rule else { return Ok(()) };
    let with_slope = |factor: f64| round_to_digits(factor.powf(main.slope()), 6).clamp(1.0, 1e100);
    match &mut card.output {
        Output::Risk(table) => move_risks(table, main),
        Output::Survival(table) => {
            table.per_point = with_slope(table.per_point);
            move_horizons(table, &corrections);
        }
        Output::Rate(table) => {
            table.per_point = with_slope(table.per_point);
            table.bands.iter_mut().for_each(|band| band.rate = round_to_digits(main.apply(band.rate), 3));
        }
        Output::Amount(output) => {
            let (unit, shift) = (output.unit, (main.shift / output.unit.0).round() as i64);
            for amount in output.margins.iter_mut().map(|margin| &mut margin.from).chain(&mut card.start) {
                *amount = unit.amount(unit.count(*amount).saturating_add(shift));
            }
        }
        Output::RiskByClass(_) | Output::Shares(_) => {}
    }
    if let Some(aim) = by_risk {
        let (own, horizon) = (model.aim, model.horizon_cutoff().map(|cutoff| cutoff.horizon));
        cutoff::move_in(model, aim, horizon, None);
        model.aim = own;
    }
    model.recalibrated = model.recalibrated.max(Some(kind));
    model.check().map_err(|fault| invalid("recalibrate", format!("these rows lie too far from the model: {fault}.")))
}

/// One correction, or one for each horizon.
fn fit(model: &Definition, kind: Recalibration, rows: Option<&Sample>) -> Result<Vec<Correction>, &'static str> {
    let rows = match model.target {
        _ if model.card().is_none() => Err("only a card has a table of risks to fit. Train this model anew."),
        Target::Multiclass { .. } => Err("with more than two classes, the points are the risks. Refit the card."),
        Target::Amount if kind == Recalibration::Slope => {
            Err("an amount's points are in its own unit, so a slope would change them. Use \"intercept\", or refit.")
        }
        _ => rows.ok_or("it needs recent rows with their outcomes. Give their table."),
    }?;
    let by_horizon = Measurement::new(model, &rows.test_set()).calibration_data();
    let corrections: Option<Vec<_>> = by_horizon.iter().map(|data| data.fit(kind)).collect();
    match corrections {
        Some(all) if all.iter().all(|own| own.slope() > 0.0) => Ok(all),
        Some(_) => Err("on these rows the risk does not rise with the model's, so no slope can mend it. Train anew."),
        None => {
            Err("these rows do not settle it. They need both outcomes, at every horizon, and a slope needs scores \
            whose outcomes overlap.")
        }
    }
}

/// The aim that a card without a `decision` meets, if it cuts at even odds.
fn even_odds(model: &Definition) -> Option<Aim> {
    let aim = Aim::MinProbability(0.5);
    let mut placed = model.risk_card().filter(|_| model.aim.is_none()).map(|_| model.clone())?;
    cutoff::move_in(&mut placed, aim, None, None);
    (placed.rule == model.rule).then_some(aim)
}

/// With three digits of the risk or of its complement, as far as a model's four decimals go.
fn as_percent(risk: f64) -> f64 {
    let rounded = if risk < 0.5 { round_to_digits(risk, 3) } else { 1.0 - round_to_digits(1.0 - risk, 3) };
    (rounded * 1e6).round().clamp(1.0, 999_999.0) / 1e4
}

/// A scale gets the odds and the doubling that its scores now have, so that its formula still gives the risks.
fn move_risks(table: &mut RiskTable, correction: Correction) {
    let bent = |scale: Scaling| Scaling {
        odds: round_to_digits((-correction.on_link(-scale.odds.ln())).exp(), 4),
        double: round_to_digits(scale.double / correction.slope(), 4),
        ..scale
    };
    let follows = |scale: &Scaling| table.bands.iter().all(|band| scale.percent(band.from) == band.risk.percent);
    let formula = table.scaling.filter(follows).map(bent);
    for band in &mut table.bands {
        let corrected = || as_percent(correction.apply(band.risk.probability()));
        band.risk.percent = formula.map_or_else(corrected, |scale| scale.percent(band.from));
    }
    table.scaling = table.scaling.map(bent);
}

fn move_horizons(table: &mut SurvivalTable, corrections: &[Correction]) {
    for band in &mut table.bands {
        // A risk cannot fall with time.
        let mut least = 0.0;
        for (horizon, correction) in corrections.iter().enumerate() {
            least = as_percent(correction.apply(band.probability(horizon))).max(least);
            band.percents[horizon] = least;
        }
    }
}
