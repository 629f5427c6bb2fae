//! Splits targets over the machines of a CI matrix, so that each gets about the same time.
//!
//! Every machine computes the split by itself, so the same input must always give the same split.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::str::FromStr;

use crate::targets::{State, Target, Targets, TimedTest};

const MAX_SHARDS: usize = 1000;

/// The shard `number` of `count`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .map(|(number, count)| (number.trim().parse(), count.trim().parse()));
        match numbers {
            Some((Ok(number), Ok(count)))
                if (1..=count).contains(&number) && count <= MAX_SHARDS =>
            {
                Ok(Self { number, count })
            }
            _ => Err(format!(
                "write it as I/N, such as 2/4, with I from 1 to N and N at most {MAX_SHARDS}"
            )),
        }
    }
}

/// Targets that stay on one machine.
#[derive(Default)]
struct Piece {
    targets: Vec<Target>,
    microseconds: u64,
}

impl Shard {
    /// `known` gives the times, and is sorted by target. A target with none takes the mean time.
    pub fn of(self, targets: &Targets, known: &[TimedTest]) -> Targets {
        let mut pieces = self.pieces(targets, known);
        pieces.sort_by_key(|piece| Reverse(piece.microseconds));
        let mut loads: BinaryHeap<_> = (1..=self.count)
            .map(|number| Reverse((0, number)))
            .collect();
        let mut own = Targets::default();
        // The longest piece goes first, each to the shard that has the least so far.
        for piece in pieces {
            let Some(Reverse((load, number))) = loads.pop() else {
                break;
            };
            loads.push(Reverse((load + piece.microseconds, number)));
            for target in piece.targets.into_iter().filter(|_| number == self.number) {
                if let Some(reason) = targets.reason_for(&target) {
                    own.add(target, reason);
                }
            }
        }
        own
    }

    /// A file's tests share its imports and fixtures, so only a long file is split.
    fn pieces(self, targets: &Targets, known: &[TimedTest]) -> Vec<Piece> {
        let timed: Vec<&TimedTest> = known
            .iter()
            .filter(|test| test.state != State::NotRecorded)
            .collect();
        let mean = timed.iter().map(|test| test.seconds).sum::<f64>() / timed.len().max(1) as f64;
        let mut by_file: BTreeMap<String, Vec<Piece>> = BTreeMap::new();
        let mut total = 0;
        for (target, _) in targets.iter() {
            let first = timed.partition_point(|test| test.target < target);
            let nearby = timed[first..].iter().take_while(|test| {
                test.target.file == target.file && test.target.name.starts_with(&target.name)
            });
            let held = nearby.filter(|test| target.holds(&test.target));
            let seconds = held
                .map(|test| test.seconds)
                .reduce(|sum, next| sum + next)
                .unwrap_or(mean);
            let microseconds = 1 + u64::from((seconds * 1e6) as u32);
            total += microseconds;
            by_file.entry(target.file.clone()).or_default().push(Piece {
                targets: vec![target],
                microseconds,
            });
        }

        let longest_whole_file = total / self.count as u64 / 4;
        let mut pieces = Vec::new();
        for of_file in by_file.into_values() {
            let microseconds = of_file.iter().map(|piece| piece.microseconds).sum();
            if microseconds > longest_whole_file {
                pieces.extend(of_file);
            } else {
                let targets = of_file
                    .into_iter()
                    .flat_map(|piece| piece.targets)
                    .collect();
                pieces.push(Piece {
                    targets,
                    microseconds,
                });
            }
        }
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_test_lands_in_one_shard_and_the_times_are_even() {
        let mut known = Vec::new();
        let mut all = Targets::default();
        for number in 0..200 {
            // One file has half of the tests.
            let file = if number < 100 { 0 } else { number / 5 };
            let target = Target::parse(&format!("t{file:03}.py::test_{number:03}"));
            all.add(target.clone(), &"".into());
            let seconds = f64::from(1 + number % 7);
            known.push(TimedTest {
                target,
                cases: 1,
                seconds,
                state: State::Passed,
            });
        }
        let shards = [1, 2, 3].map(|number| Shard { number, count: 3 }.of(&all, &known));
        for test in &known {
            assert_eq!(
                shards
                    .iter()
                    .filter(|shard| shard.holds(&test.target))
                    .count(),
                1
            );
        }
        let total: f64 = known.iter().map(|test| test.seconds).sum();
        for shard in &shards {
            let own = known.iter().filter(|test| shard.holds(&test.target));
            assert!((own.map(|test| test.seconds).sum::<f64>() - total / 3.0).abs() < 2.0);
        }
    }

    #[test]
    fn a_shard_is_counted_from_one() {
        assert_eq!(
            "2/4".parse(),
            Ok(Shard {
                number: 2,
                count: 4
            })
        );
        for text in ["0/4", "5/4", "2", "1/0", "a/b", "1/1001"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
