//! Definitions for the `cucumber` crate: `#[given(..)]` and its kin, and `#[derive(Parameter)]`.

use super::lexer::{Token, arguments, named, word_at};
use super::{Definition, Glue, Runner, Source, Syntax, step_kind};

const ANYWHERE: Syntax = Syntax::Regex {
    start: false,
    end: false,
};

pub(super) fn read(source: &Source<'_>, glue: &mut Glue) {
    let tokens = source.tokens;
    for (at, token) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| matches!(token.word(), "given" | "when" | "then" | "param"))
    {
        let Some((args, end)) = arguments(tokens, at + 1) else {
            continue;
        };
        let before: String = tokens[at.saturating_sub(5)..at]
            .iter()
            .map(Token::word)
            .collect();
        let is_attribute = before.trim_end_matches("cucumber::").ends_with("#[");
        let value = |name| named(&args, name).map(|it| source.constants.value(it));
        if token.word() == "param" && is_attribute {
            let name = value("name").flatten().or_else(|| {
                after(&tokens[end..], &["struct", "enum"])
                    .map(|rest| word_at(rest, 0).to_lowercase())
            });
            glue.types.extend(name.zip(value("regex")));
        } else if is_attribute {
            let pattern = value("regex")
                .map(|text| (ANYWHERE, text))
                .or_else(|| value("expr").map(|text| (Syntax::Expression, text)));
            let (syntax, text) = pattern.unwrap_or_else(|| {
                (
                    Syntax::Literal,
                    args.first().and_then(|it| source.constants.value(it)),
                )
            });
            let scope = world(&tokens[end..]).unwrap_or_default().into();
            glue.definitions.push(Definition {
                scope,
                ..source.define(Runner::Rust, token, step_kind(token.word()), syntax, text)
            });
        } else if let (true, [.., regex, _]) = (before.ends_with('.'), &args[..]) {
            // The builder: `.given(Regex::new("..").unwrap(), step)`.
            let text = after(regex, &["new"])
                .and_then(|rest| source.constants.value(arguments(rest, 0)?.0.first()?));
            glue.definitions.push(source.define(
                Runner::Rust,
                token,
                step_kind(token.word()),
                ANYWHERE,
                text,
            ));
        }
    }
}

fn after<'t, 'a>(tokens: &'t [Token<'a>], words: &[&str]) -> Option<&'t [Token<'a>]> {
    tokens
        .iter()
        .take(2000)
        .position(|token| words.contains(&token.word()))
        .map(|at| &tokens[at + 1..])
}

/// The type of the next function's first argument, without its path.
fn world<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let function = after(tokens, &["fn"])?;
    let (args, _) = arguments(
        function,
        function.iter().position(|token| token.word() == "(")?,
    )?;
    args.first()?
        .iter()
        .map(Token::word)
        .take_while(|word| *word != "<")
        .last()
}
