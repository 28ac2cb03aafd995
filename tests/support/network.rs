//! The forward pass of an exported network, as a user would write it.

use itertools::Itertools;
use serde_json::Value;

fn numbers(array: &Value) -> Vec<f64> {
    array.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

pub fn outputs_of(network: &Value, inputs: Vec<f64>) -> Vec<f64> {
    network["layers"].as_array().unwrap().iter().fold(inputs, |values, layer| match layer["type"].as_str().unwrap() {
        "dense" => {
            // Summing from the right shows that no label hangs on the server's order.
            let weighted = |row| {
                numbers(row)
                    .iter()
                    .zip_eq(&values)
                    .map(|(weight, value)| weight * value)
                    .collect_vec()
                    .iter()
                    .rev()
                    .sum::<f64>()
            };
            let sums = layer["weights"]
                .as_array()
                .unwrap()
                .iter()
                .map(weighted)
                .zip_eq(numbers(&layer["biases"]))
                .map(|(sum, bias)| sum + bias);
            match layer["activation"].as_str().unwrap() {
                "relu" => sums.map(|sum| sum.max(0.0)).collect(),
                "step" => sums.map(|sum| f64::from(sum >= 0.0)).collect(),
                _ => sums.collect(),
            }
        }
        "scale" => {
            let [multiplier, divisor] = ["multiplier", "divisor"].map(|name| layer[name].as_f64().unwrap());
            values.iter().map(|value| multiplier * value / divisor).collect()
        }
        "max" => layer["groups"]
            .as_array()
            .unwrap()
            .iter()
            .map(|group| numbers(group).iter().map(|&index| values[index as usize]).fold(f64::MIN, f64::max))
            .collect(),
        _ => {
            let greatest = values.iter().copied().fold(f64::MIN, f64::max);
            let raised = values.iter().map(|value| (value - greatest).exp()).collect_vec();
            raised.iter().map(|value| value / raised.iter().sum::<f64>()).collect()
        }
    })
}

pub fn label(network: &Value, row: &Value) -> String {
    let best = outputs(network, row).into_iter().position_min_by(|a, b| b.total_cmp(a)).unwrap();
    network["outputs"][best].as_str().unwrap().to_owned()
}

pub fn outputs(network: &Value, row: &Value) -> Vec<f64> {
    let input = |input: &Value| {
        let cell = &row[input["column"].as_str().unwrap()];
        match input["kind"].as_str().unwrap() {
            "number" => cell.as_f64().unwrap_or_else(|| input["fill"].as_f64().unwrap()),
            "days" => cell.as_str().map_or(input["fill"].as_f64().unwrap(), |date| {
                f64::from((date.parse::<jiff::civil::Date>().unwrap() - jiff::civil::date(1970, 1, 1)).get_days())
            }),
            "equals" => f64::from(*cell == input["value"]),
            _ => f64::from(cell.is_null()),
        }
    };
    outputs_of(network, network["inputs"].as_array().unwrap().iter().map(input).collect())
}
