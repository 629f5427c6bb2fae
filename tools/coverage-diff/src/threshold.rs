//! A percentage that compares exactly: in floating point, 29 of 50 falls short of 58.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

const MILLIONTHS: f64 = 1e6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Threshold {
    millionths: u64,
}

impl Threshold {
    pub fn is_met(self, covered: usize, total: usize) -> bool {
        covered as u128 * 100 * MILLIONTHS as u128 >= u128::from(self.millionths) * total as u128
    }

    pub fn percent(self) -> f64 {
        self.millionths as f64 / MILLIONTHS
    }
}

impl Default for Threshold {
    fn default() -> Self {
        Self {
            millionths: 90 * MILLIONTHS as u64,
        }
    }
}

const ADVICE: &str = "give a percentage from 0 to 100, such as 87.5";

impl TryFrom<f64> for Threshold {
    type Error = &'static str;

    fn try_from(percent: f64) -> Result<Self, Self::Error> {
        (0.0..=100.0)
            .contains(&percent)
            .then(|| Self {
                millionths: (percent * MILLIONTHS).round() as u64,
            })
            .ok_or(ADVICE)
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim()
            .trim_end_matches('%')
            .parse::<f64>()
            .map_err(|_| ADVICE)?
            .try_into()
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
