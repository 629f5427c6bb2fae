//! Seeded random edits to a module that uses every kind of statement.

use fastrand::Rng;
use gw_python::{CodeTokens, Role, Token, TokenKind};

use crate::classify;

const SEEDS: u64 = 300;

fn module() -> String {
    // The text is doubled, so that many edits come after a prefix long enough to be skipped.
    let text = gw_testkit::read("testdata/prose-scan/every_scope.py");
    format!("{text}{}", text.split_once('\n').unwrap().1)
}

fn tokens(text: &str) -> Vec<(Role, Token)> {
    CodeTokens::new(text).map(Result::unwrap).collect()
}

/// Makes text for a comment or docstring that looks like code.
fn words(rng: &mut Rng) -> String {
    const WORDS: [&str; 12] = [
        "x = 1", "def f():", "(", "]", "{a}", "é", "日本", "#", "'", ";", "Note:", "\t",
    ];
    (0..rng.usize(1..5))
        .map(|_| WORDS[rng.usize(..WORDS.len())])
        .collect::<Vec<_>>()
        .join(" ")
}

/// Rewrites, drops or adds a comment or docstring at about one token in ten.
fn edit_prose(text: &str, rng: &mut Rng) -> String {
    let mut edited = text.to_owned();
    for (role, token) in tokens(text).into_iter().rev() {
        let replacement = match (role, token.kind, token.text(text)) {
            _ if rng.u8(..10) > 0 => continue,
            (Role::Comment, ..) if rng.bool() => String::new(),
            (Role::Comment, ..) => format!("# {} \"\"\" \\", words(rng)),
            (Role::Docstring, TokenKind::String, _) => {
                format!("\"\"\"{}\n{}\"\"\"", words(rng), words(rng))
            }
            (_, TokenKind::Newline, _) => {
                format!("\n\n{}# {}", " ".repeat(rng.usize(..9)), words(rng))
            }
            (Role::Code, _, "(") => format!("(  # {}\n", words(rng)),
            _ => continue,
        };
        edited.replace_range(token.span(), &replacement);
    }
    edited
}

#[test]
fn editing_comments_and_docstrings_keeps_prose() {
    let base = module();
    for seed in 0..SEEDS {
        let head = edit_prose(&base, &mut Rng::with_seed(seed));
        assert_ne!(head, base);
        let verdict = classify(&base, &head);
        assert!(verdict.is_prose(), "seed {seed}: {verdict:?}\n{head}");
    }
}

#[test]
fn changing_any_code_token_is_never_prose() {
    let base = module();
    let is_code = |(role, token): &(Role, Token)| *role == Role::Code && !token.is_layout();
    for index in 0..tokens(&base).into_iter().filter(is_code).count() {
        let mut rng = Rng::with_seed(index as u64);
        let mut head = if rng.bool() {
            edit_prose(&base, &mut rng)
        } else {
            base.clone()
        };
        let (_, token) = tokens(&head)
            .into_iter()
            .filter(is_code)
            .nth(index)
            .unwrap();
        let old = token.text(&head);
        let new = match token.kind {
            _ if rng.u8(..4) == 0 => " ".into(),
            TokenKind::Name | TokenKind::Number => format!("{old}0"),
            TokenKind::Operator => if old == "+" { "-" } else { "+" }.into(),
            _ => format!("{} {}", &old[..old.len() - 1], &old[old.len() - 1..]),
        };
        head.replace_range(token.span(), &new);
        assert!(!classify(&base, &head).is_prose(), "token {index}\n{head}");
    }
}

#[test]
fn arbitrary_damage_never_panics_and_proofs_hold_both_ways() {
    const DAMAGE: &[u8] = b"\"'\\{}()#\n\r\t :;f0\xc3\xa9\x0c";
    let base = module();
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let mut head = base.clone().into_bytes();
        for _ in 0..rng.usize(1..3) {
            head.insert(rng.usize(..head.len()), DAMAGE[rng.usize(..DAMAGE.len())]);
        }
        let (forward, backward) = (classify(&base, &head), classify(&head, &base));
        assert!(
            !forward.is_prose() || backward.is_prose(),
            "seed {seed}: {backward:?}"
        );
    }
}
