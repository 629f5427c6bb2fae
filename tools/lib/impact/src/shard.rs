//! Splits the test files over the machines of a CI matrix.
//!
//! Each machine works the split out by itself, and they may differ in their maps, their packages and
//! even the tests that they collect. So a file's shard depends on nothing but its path and the commit.
//! A file is never split, because its tests share fixtures and may rely on each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::str::FromStr;

use gw_python::Fingerprint;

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

/// The seconds that each test file takes. All machines must have the same, so they come from a file
/// of the commit.
pub type FileTimes = BTreeMap<String, f64>;

/// The test files that one machine answers for.
#[derive(Debug, Clone)]
pub struct Split {
    shard: Shard,
    /// The shard of each file whose time is known.
    placed: HashMap<String, usize>,
}

impl Split {
    pub fn new(shard: Shard, times: &FileTimes) -> Self {
        // Whole numbers add up alike on every machine.
        let in_microseconds = |(file, seconds)| (file, 1 + u128::from((seconds * 1e6) as u64));
        let times = times.iter().map(|(file, seconds)| (file, *seconds));
        let mut files: Vec<(&String, u128)> = times.map(in_microseconds).collect();
        files.sort_by_key(|(_, microseconds)| Reverse(*microseconds));

        let mut loads: BinaryHeap<_> = (1..=shard.count).map(|it| Reverse((0, it))).collect();
        let mut placed = HashMap::new();
        // The longest file goes first, each to the shard that has the least so far.
        for (file, microseconds) in files {
            if let Some(Reverse((load, number))) = loads.pop() {
                placed.insert(file.clone(), number);
                loads.push(Reverse((load + microseconds, number)));
            }
        }
        Self { shard, placed }
    }

    /// A file with no known time goes by a hash of its path.
    pub fn owns(&self, file: &str) -> bool {
        let number = self.placed.get(file).copied().unwrap_or_else(|| {
            let hash = Fingerprint::of(file.as_bytes()).as_number();
            1 + (hash % self.shard.count as u64) as usize
        });
        number == self.shard.number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files() -> Vec<String> {
        (0..300).map(|it| format!("tests/test_{it}.py")).collect()
    }

    fn three_splits(times: &FileTimes) -> [Split; 3] {
        [1, 2, 3].map(|number| Split::new(Shard { number, count: 3 }, times))
    }

    #[test]
    fn each_file_has_one_owner_whichever_times_are_known() {
        for known in [0, 100, 300] {
            let odd_times = [0.0, -1.0, f64::MAX, f64::NAN, 2.5].into_iter().cycle();
            let splits = three_splits(&files().into_iter().take(known).zip(odd_times).collect());
            for file in files() {
                assert_eq!(splits.iter().filter(|it| it.owns(&file)).count(), 1);
            }
        }
    }

    #[test]
    fn known_times_are_shared_evenly() {
        let times: FileTimes = files().into_iter().zip((1..).map(f64::from)).collect();
        let third = times.values().sum::<f64>() / 3.0;
        for split in three_splits(&times) {
            let own = times.iter().filter(|(file, _)| split.owns(file));
            assert!((own.map(|(_, seconds)| seconds).sum::<f64>() - third).abs() < 2.0);
        }
    }

    /// Machines of one matrix may run different releases, so the hash must never change.
    #[test]
    fn the_hash_spreads_files_and_stays_as_it_is() {
        let owned = |split: Split| files().iter().filter(|file| split.owns(file)).count();
        assert_eq!(three_splits(&FileTimes::new()).map(owned), [102, 104, 94]);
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
