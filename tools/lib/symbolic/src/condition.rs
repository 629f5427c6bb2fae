//! A Boolean formula over statements about unknowns.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use rustc_hash::FxHashMap;

use crate::diagram::{Edge, Elimination};
use crate::source::Sources;
use crate::store::{self, Store};

/// Two conditions are equal exactly if they hold in the same cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    pub(crate) edge: Edge,
    /// The diagram belongs to one thread, so a condition must not leave it.
    thread: PhantomData<*const ()>,
}

impl Condition {
    pub const TRUE: Self = Self::of_edge(Edge::TRUE);
    pub const FALSE: Self = Self::of_edge(Edge::FALSE);

    pub(crate) const fn of_edge(edge: Edge) -> Self {
        let thread = PhantomData;
        Self { edge, thread }
    }

    /// Whether it always holds.
    pub fn is_true(self) -> bool {
        self == Self::TRUE
    }

    /// Whether it never holds.
    pub fn is_false(self) -> bool {
        self == Self::FALSE
    }

    pub fn is_constant(self) -> bool {
        self.edge.is_constant()
    }

    pub fn is_possible(self) -> bool {
        !self.is_false()
    }

    /// Whether `other` holds wherever this does.
    pub fn implies(self, other: Self) -> bool {
        (self & !other).is_false()
    }

    /// `then` where this holds, and `otherwise` elsewhere.
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        if then == otherwise {
            return then;
        }
        (self & then) | (!self & otherwise)
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        let conditions: Vec<Self> = conditions.into_iter().collect();
        if conditions.contains(&Self::FALSE) {
            return Self::FALSE;
        }
        all_by_halves(&conditions)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(conditions.into_iter().map(Not::not))
    }

    /// Whether an unknown from one of these sources has a say in it.
    pub fn depends_on(self, sources: Sources) -> bool {
        store::with(|store| store.diagram.top(self.edge).sources).overlaps(sources)
    }

    /// Where it holds whatever the unknowns from these sources are.
    pub fn for_all(self, sources: Sources) -> Self {
        self.eliminate_sources(sources, Elimination::ForAll)
    }

    /// Where some values of the unknowns from these sources make it hold.
    pub fn for_some(self, sources: Sources) -> Self {
        !(!self).for_all(sources)
    }

    /// What remains of it if every statement about these sources is false.
    pub fn without(self, sources: Sources) -> Self {
        self.eliminate_sources(sources, Elimination::Set(false))
    }

    fn eliminate_sources(self, sources: Sources, how: Elimination) -> Self {
        if !self.depends_on(sources) {
            return self;
        }
        self.eliminate(|_, own| {
            if own.overlaps(sources) {
                how
            } else {
                Elimination::Keep
            }
        })
    }

    pub(crate) fn eliminate(self, rule: impl Fn(u32, Sources) -> Elimination) -> Self {
        store::with(|Store { diagram, unknowns }| {
            let sources = &unknowns.sources;
            let rule = |variable: u32| rule(variable, sources[variable as usize]);
            Self::of_edge(diagram.eliminate(self.edge, &rule, sources, &mut FxHashMap::default()))
        })
    }
}

/// Halving keeps the cost near linear in whatever order the conditions' variables were met.
fn all_by_halves(conditions: &[Condition]) -> Condition {
    match conditions {
        [] => Condition::TRUE,
        [only] => *only,
        _ => {
            let (first, second) = conditions.split_at(conditions.len() / 2);
            all_by_halves(first) & all_by_halves(second)
        }
    }
}

impl From<bool> for Condition {
    fn from(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self::of_edge(!self.edge)
    }
}

impl BitAnd for Condition {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        let (one, other) = (self.edge, other.edge);
        Self::of_edge(match one.plain_conjunction(other) {
            Some(plain) => plain,
            None => store::with(|store| store.diagram.and(one, other, &store.unknowns.sources)),
        })
    }
}

impl BitOr for Condition {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !self.not().bitand(!other)
    }
}

impl BitAndAssign for Condition {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Condition {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Source, TooEntangled, Unknown, reason_within};

    fn flag(name: &str, source: Source) -> Condition {
        Unknown::named(name, source).equals("true")
    }

    #[test]
    fn random_formulas_are_equal_exactly_when_their_truth_tables_are() {
        let mut random = fastrand::Rng::with_seed(14);
        // Bit `row` of a table is the formula's value when the bits of `row` are the variables'.
        let tables: [u16; 4] = [0xAAAA, 0xCCCC, 0xF0F0, 0xFF00];
        let mut formulas = Vec::new();
        for table in tables {
            formulas.push((flag(&table.to_string(), Source::Setting), table));
        }
        for _ in 0..600 {
            let (one, one_table) = formulas[random.usize(..formulas.len())];
            let (other, other_table) = formulas[random.usize(..formulas.len())];
            let (formula, table) = match random.u8(..3) {
                0 => (one & other, one_table & other_table),
                1 => (one | other, one_table | other_table),
                _ => (!one, !one_table),
            };
            for &(earlier, earlier_table) in &formulas {
                assert_eq!(formula == earlier, table == earlier_table);
            }
            formulas.push((formula, table));
        }
    }

    #[test]
    fn quantifiers_remove_only_the_named_sources() {
        let (draft, group) = (flag("draft", Source::Setting), flag("app", Source::Group));
        assert_eq!((draft | group).for_all(Sources::CHANGE), draft);
        assert_eq!((draft & group).for_some(Sources::CHANGE), draft);
        assert_eq!((draft & !group).without(Sources::CHANGE), draft);
        assert!(!draft.depends_on(Sources::CHANGE));
    }

    #[test]
    fn an_exponential_formula_is_refused() {
        let flags = |prefix| -> Vec<Condition> {
            let names = (0..40).map(|n| format!("{prefix}{n}"));
            names.map(|name| flag(&name, Source::Setting)).collect()
        };
        let result = reason_within(10_000, || {
            let pairs = flags("a").into_iter().zip(flags("b"));
            Condition::any(pairs.map(|(a, b)| a & b)).is_true()
        });
        assert_eq!(result, Err(TooEntangled));
    }
}
