//! A value together with the condition under which it applies.

use crate::condition::Condition;

#[derive(Debug, Clone, PartialEq)]
pub struct Case<T> {
    pub when: Condition,
    pub value: T,
}

impl<T> Case<T> {
    pub fn new(when: Condition, value: T) -> Self {
        Self { when, value }
    }

    pub fn always(value: T) -> Self {
        Self::new(Condition::TRUE, value)
    }
}

impl<T: Clone> Case<T> {
    /// The same row without the first item that is there.
    pub fn without_first(row: &[Self]) -> Vec<Self> {
        let mut rest = Vec::new();
        let mut is_past_first = Condition::FALSE;
        for item in row {
            let when = item.when & is_past_first;
            if when.is_possible() {
                rest.push(Self::new(when, item.value.clone()));
            }
            is_past_first |= item.when;
        }
        rest
    }

    /// The items that can have this index among those that are there, and when each has it.
    pub fn at_index(row: &[Self], index: usize) -> Vec<Self> {
        let certain = row.iter().take_while(|item| item.when.is_true()).count();
        let skipped = certain.min(index);
        let mut rest = row[skipped..].to_vec();
        for _ in skipped..index.min(row.len()) {
            rest = Self::without_first(&rest);
        }
        let mut candidates = Vec::new();
        let mut is_taken = Condition::FALSE;
        for item in rest {
            let when = item.when & !is_taken;
            is_taken |= item.when;
            if when.is_possible() {
                candidates.push(Self::new(when, item.value));
            }
        }
        candidates
    }
}

impl<T: PartialEq> Case<T> {
    /// Adds this to a list of alternatives, in which each value stands once.
    pub fn add_to(self, alternatives: &mut Vec<Self>) {
        if self.when.is_false() {
            return;
        }
        let mut others = alternatives.iter_mut();
        match others.find(|other| other.value == self.value) {
            Some(same) => same.when |= self.when,
            None => alternatives.push(self),
        }
    }
}

/// One row that is `then` where the condition holds, and `otherwise` elsewhere.
///
/// An item that both rows have is kept once. Without that, a variable that a loop appends to under
/// a condition would double in size with every turn.
pub fn choose_row<T: Clone + PartialEq>(
    condition: Condition,
    then: &[Case<T>],
    otherwise: &[Case<T>],
) -> Vec<Case<T>> {
    let from_the_end = then.iter().rev().zip(otherwise.iter().rev());
    let same_ending = from_the_end.take_while(|(a, b)| a.value == b.value).count();
    let (then, then_ending) = then.split_at(then.len() - same_ending);
    let (mut otherwise, other_ending) = otherwise.split_at(otherwise.len() - same_ending);

    let mut row = Vec::new();
    let mut add = |item: &Case<T>, when: Condition| {
        if !when.is_false() {
            row.push(Case::new(when, item.value.clone()));
        }
    };
    for item in then {
        let Some(twin) = otherwise.iter().position(|other| other.value == item.value) else {
            add(item, item.when & condition);
            continue;
        };
        for skipped in &otherwise[..twin] {
            add(skipped, skipped.when & !condition);
        }
        add(item, condition.choose(item.when, otherwise[twin].when));
        otherwise = &otherwise[twin + 1..];
    }
    for item in otherwise {
        add(item, item.when & !condition);
    }
    for (item, twin) in then_ending.iter().zip(other_ending) {
        add(item, condition.choose(item.when, twin.when));
    }
    row
}

impl Condition {
    /// For each number, when exactly that many of the conditions hold.
    pub fn count(conditions: impl IntoIterator<Item = Self>) -> Vec<Case<usize>> {
        let mut certain = 0;
        let mut exactly = vec![Self::TRUE];
        for condition in conditions {
            if condition.is_constant() {
                certain += usize::from(condition.is_true());
                continue;
            }
            let mut one_fewer = Self::FALSE;
            exactly.push(Self::FALSE);
            for when in &mut exactly {
                let before = *when;
                *when = condition.choose(one_fewer, before);
                one_fewer = before;
            }
        }
        let counts = exactly.into_iter().zip(certain..);
        let possible = counts.filter(|(when, _)| when.is_possible());
        possible
            .map(|(when, count)| Case::new(when, count))
            .collect()
    }
}
