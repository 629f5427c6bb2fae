//! Finds where a file defines its functions, without the grammar of its language.
//!
//! It only has to contradict a report. So a function counts as misplaced only if the file plainly
//! defines it somewhere, and does not even spell its name where the report has it.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::report::{FunctionClaim, Place};

/// A header with its annotations and comments is searched no further than this, up or down.
const MAX_HEADER_LINES: usize = 40;

/// In each form, the one group is the function's name.
const FORMS: [&str; 3] = [
    // `function total(`, `fn total<`, `def self.total` and `func (c *Cart) Total(`
    r"^[\w\s()]*\b(?:function|def|fn|func|fun|sub)\b[\s*&]*(?:\([^)]*\)\s*|self\.)?(\w+)",
    // `total = (items) =>` and `total: async function`
    r"^[\w\s.]*?\b(\w+)\s*[=:]\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)[^=]*|\w+\s*)=>)",
    // `int total(Cart cart) {` and the method `total(items) {`
    r"^[\w\s<>\[\],.*&:?]*?\b(\w+)\s*\([^()]*\)[\w\s<>\[\],.:|]*\{",
];

/// The last form fits these statements too.
const KEYWORDS: [&str; 14] = [
    "catch",
    "for",
    "foreach",
    "func",
    "function",
    "if",
    "lock",
    "match",
    "switch",
    "synchronized",
    "try",
    "using",
    "when",
    "while",
];

static DEFINITIONS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    FORMS.map(|form| Regex::new(&format!("(?-u){form}")).expect("the pattern is valid"))
});

pub struct FunctionStarts<'a> {
    lines: &'a [&'a [u8]],
    /// The first line that looks like the definition of each name.
    first_by_name: HashMap<&'a [u8], usize>,
    names_by_line: BTreeMap<usize, &'a [u8]>,
}

impl<'a> FunctionStarts<'a> {
    pub fn in_lines(lines: &'a [&'a [u8]]) -> Self {
        let (mut first_by_name, mut names_by_line) = (HashMap::new(), BTreeMap::new());
        for (number, line) in (1..).zip(lines) {
            let found = DEFINITIONS
                .iter()
                .find_map(|form| form.captures(line)?.get(1));
            if let Some(name) = found.map(|it| it.as_bytes())
                && !KEYWORDS.iter().any(|keyword| keyword.as_bytes() == name)
            {
                first_by_name.entry(name).or_insert(number);
                names_by_line.insert(number, name);
            }
        }
        Self {
            lines,
            first_by_name,
            names_by_line,
        }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.first_by_name.contains_key(name.as_bytes())
    }

    /// The function that the file has at the place of the claim, whatever that calls it.
    pub fn name_at(&self, claim: &FunctionClaim) -> Option<&'a str> {
        let (line, name) = self.names_by_line.range(..=claim.line).next_back()?;
        let is_there = claim.place == Place::Inside || *line == claim.line;
        name.to_str().ok().filter(|_| is_there)
    }

    pub fn contradicts(&self, claim: &FunctionClaim) -> bool {
        let Some(&first) = self.first_by_name.get(claim.name.as_bytes()) else {
            return false;
        };
        let (above, from_there) = self.lines.split_at((claim.line - 1).min(self.lines.len()));
        let spells_it = |line: &&[u8]| has_word(line, &claim.name);
        let is_near = header_from(from_there).iter().any(spells_it)
            || above
                .iter()
                .rev()
                .take(MAX_HEADER_LINES)
                .take_while(|it| leads_on(it))
                .any(spells_it);
        match claim.place {
            Place::Start => !is_near,
            // The definition that is meant may have a form which is not known here.
            Place::Inside => !is_near && claim.line < first && !above.iter().any(spells_it),
        }
    }
}

/// The lines up to the first that is neither an annotation, a comment nor only a type.
fn header_from<'l, 'a>(lines: &'l [&'a [u8]]) -> &'l [&'a [u8]] {
    let mut open_brackets = 0;
    for (index, line) in lines.iter().enumerate().take(MAX_HEADER_LINES) {
        let line = line.trim_ascii();
        let is_aside =
            open_brackets > 0 || line.first().is_some_and(|mark| b"@#[/*".contains(mark));
        if !is_aside && (line.is_empty() || line.find_byteset("({};=").is_some()) {
            return &lines[..=index];
        }
        open_brackets += line.find_iter("(").count();
        open_brackets = open_brackets.saturating_sub(line.find_iter(")").count());
    }
    &lines[..lines.len().min(MAX_HEADER_LINES)]
}

/// Whether the next line may belong to the same header.
fn leads_on(line: &[u8]) -> bool {
    line.trim_ascii()
        .last()
        .is_some_and(|mark| !b";}{".contains(mark))
}

fn has_word(line: &[u8], word: &str) -> bool {
    words_in(line).any(|each| each == word.as_bytes())
}

pub fn words_in(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_fits_the_lines_of_its_own_header_alone() {
        for (definition, fitting) in [
            ("export async function total(a) {", &[3][..]),
            ("const total = (a: number): number => {", &[3]),
            (
                "@Get({\n  path: 'a',\n})\nasync total(a): Promise<void> {",
                &[3, 6],
            ),
            ("static int\ntotal(int a) {", &[3, 4]),
            ("pub fn total<T>(\n  a: T,\n) {", &[3, 4, 5]),
            ("func (c *Cart) total() int {", &[3]),
        ] {
            let text = format!("other();\n\n{definition}\n  a();\n}}\n");
            let lines: Vec<&[u8]> = text.as_bytes().lines().collect();
            let starts = FunctionStarts::in_lines(&lines);
            let fits = |name: &str, line, place| {
                !starts.contradicts(&FunctionClaim {
                    name: name.into(),
                    line,
                    place,
                })
            };
            let found = (1..=lines.len()).filter(|line| fits("total", *line, Place::Start));
            assert_eq!(Vec::from_iter(found), fitting, "{definition}");
            assert!(
                fits("total", lines.len() - 1, Place::Inside) && !fits("total", 1, Place::Inside)
            );
            assert!(fits("made_by_a_macro", 1, Place::Start));
        }
    }
}
