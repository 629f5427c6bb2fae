//! A percentage that compares exactly: in floating point, 29 of 50 falls short of 58.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

const MILLIONTHS_PER_PERCENT: u64 = 1_000_000;
const DEFAULT_PERCENT: u64 = 90;
const ADVICE: &str = "give a percentage from 0 to 100, such as 87.5";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Threshold {
    /// The percentage, in millionths of one percent.
    millionths: u64,
}

impl Threshold {
    pub fn is_met(self, covered: usize, total: usize) -> bool {
        // Both sides of the comparison are multiplied by `total`, which avoids a division.
        let reached = covered as u128 * 100 * u128::from(MILLIONTHS_PER_PERCENT);
        let needed = total as u128 * u128::from(self.millionths);
        reached >= needed
    }

    pub fn percent(self) -> f64 {
        self.millionths as f64 / MILLIONTHS_PER_PERCENT as f64
    }
}

impl Default for Threshold {
    fn default() -> Self {
        Self {
            millionths: DEFAULT_PERCENT * MILLIONTHS_PER_PERCENT,
        }
    }
}

impl TryFrom<f64> for Threshold {
    type Error = &'static str;

    fn try_from(percent: f64) -> Result<Self, Self::Error> {
        if !(0.0..=100.0).contains(&percent) {
            return Err(ADVICE);
        }
        let millionths = (percent * MILLIONTHS_PER_PERCENT as f64).round() as u64;
        Ok(Self { millionths })
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim().trim_end_matches('%');
        let percent: f64 = number.parse().map_err(|_| ADVICE)?;
        Self::try_from(percent)
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.percent())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tenth_of_a_percent_is_met_exactly_and_not_before() {
        for tenths in 1..=1000 {
            let threshold: Threshold = format!("{}.{}", tenths / 10, tenths % 10).parse().unwrap();
            assert!(
                threshold.is_met(tenths, 1000) && !threshold.is_met(tenths - 1, 1000),
                "{threshold}"
            );
        }
        assert!(
            ["nan", "-1", "101", ""]
                .iter()
                .all(|text| text.parse::<Threshold>().is_err())
        );
    }
}
