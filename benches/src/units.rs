//! Formats numbers to three significant digits, for tables and charts.

pub(crate) fn format_three_digits(value: f64) -> String {
    let decimals = match value {
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

/// Formats `value` in the smallest of `units` that gives a number below 1,000. Each unit is 1,000
/// times the previous one.
fn format_scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        value /= 1000.0;
        unit += 1;
    }
    format!("{}{}", format_three_digits(value), units[unit])
}

/// Formats a count or a rate, such as `12.3 G`.
pub(crate) fn format_count(value: f64) -> String {
    if value < 999.5 {
        format!("{value:.0}")
    } else {
        format_scaled(value / 1e3, &[" k", " M", " G", " T"])
    }
}

/// Formats a time, such as `4.56 ms`.
pub(crate) fn format_time(seconds: f64) -> String {
    if seconds <= 1e-9 {
        "0".to_owned()
    } else {
        format_scaled(seconds * 1e6, &[" µs", " ms", " s"])
    }
}

/// Formats a speedup, such as `40.2x`.
pub(crate) fn format_speedup(value: f64) -> String {
    format_three_digits(value) + "x"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_carries_rounding_into_next_unit() {
        assert_eq!(
            [format_count(17.0), format_count(999_600.0), format_count(1.234e10)],
            ["17", "1.00 M", "12.3 G"]
        );
        assert_eq!(
            [format_time(0.0), format_time(0.09996), format_time(1234.0)],
            ["0", "100 ms", "1234 s"]
        );
    }
}
