//! Small helpers for the wording of messages.

/// A number with its noun: `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// The candidate that `typed` is most likely a misspelling or an abbreviation of.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .filter_map(|candidate| Some((distance_if_close(typed, candidate)?, candidate)))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The edit distance, if it is at most one edit in three letters or `typed` starts `candidate`.
fn distance_if_close(typed: &str, candidate: &str) -> Option<usize> {
    const SHORTEST_ABBREVIATION: usize = 3;

    // Comparing costs the product of the two lengths, and `typed` can be very long.
    if typed.len() > 2 * candidate.len() {
        return None;
    }
    let typed = typed.to_lowercase();
    let candidate = candidate.to_lowercase();
    let distance = strsim::osa_distance(&typed, &candidate);
    let is_misspelling = distance <= (candidate.len() / 3).max(1);
    let is_abbreviation = typed.len() >= SHORTEST_ABBREVIATION && candidate.starts_with(&typed);
    (is_misspelling || is_abbreviation).then_some(distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_word_is_suggested() {
        let commands = ["history", "score", "init"];
        assert_eq!(closest("histroy", commands), Some("history"));
        assert_eq!(closest("HIST", commands), Some("history"));
        assert_eq!(closest("int", commands), Some("init"));
        assert_eq!(closest("score.xml", commands), None);
        assert_eq!(closest("", commands), None);
    }
}
