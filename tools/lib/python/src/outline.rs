//! Checks a module's syntax and lists its scopes, by whichever parser accepts it.

use std::panic::catch_unwind;

use crate::complexity::check_complexity;
use crate::error::{Error, ErrorKind};
use crate::scope::Scope;
use crate::tree::with_stack_for_trees;
use crate::{pieces, ruff, rustpython};

/// Lists the module, and then its classes and functions in source order. Accepts Python up to 3.15.
pub fn outline(text: &str) -> Result<Vec<Scope>, Error> {
    with_stack_for_trees(|| {
        match pieces::scopes(text, |piece| parse(piece).ok()) {
            Some(scopes) => Ok(scopes),
            // Only a parse of the whole text gives an error its true line.
            None => parse(text),
        }
    })
}

/// Tries RustPython's parser, and then Ruff's, which knows newer syntax. A parser that panics is
/// taken to refuse the text.
fn parse(text: &str) -> Result<Vec<Scope>, Error> {
    check_complexity(text)?;
    if let Ok(Some(scopes)) = catch_unwind(|| rustpython::scopes(text)) {
        return Ok(scopes);
    }
    match catch_unwind(|| ruff::scopes(text)) {
        Ok(result) => result,
        Err(_) => {
            let message = "the parser gave up";
            Err(Error::at(ErrorKind::Syntax, text.as_bytes(), 0, message))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::MAX_CHAIN;

    #[test]
    fn both_parsers_give_the_same_outline() {
        let pairs = gw_testkit::json_lines("testdata/prose-scan/pairs.jsonl");
        let mut sources: Vec<String> = pairs
            .iter()
            .flat_map(|pair| [&pair["base"], &pair["head"]])
            .filter_map(|source| Some(source.as_str()?.into()))
            .collect();
        sources.push(gw_testkit::read("testdata/prose-scan/every_scope.py"));
        let mut compared = 0;
        // The parsers hold a lone surrogate differently; nothing reads that character.
        for text in sources.iter().filter(|text| !text.contains(r"\ud800")) {
            if let (Some(first), Ok(second)) = (rustpython::scopes(text), ruff::scopes(text)) {
                assert_eq!(first, second, "{text}");
                compared += 1;
            }
        }
        assert!(compared > 250, "only {compared} sources were compared");
    }

    #[test]
    fn parsing_in_pieces_changes_no_answer() {
        let text = gw_testkit::read("testdata/prose-scan/every_scope.py")
            + "class A:\n  'Doc.'\n  @x\n  def f(): 'Doc.'\n  y = 1\n"
            + "  async def g():\n    pass\n'not a docstring'\n";
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        // Dropping or adding one line makes a great many invalid modules, and some valid ones.
        for at in 0..lines.len() {
            for (extra, dropped) in [
                ("", 1),
                ("else: pass\n", 0),
                ("  else: pass\n", 0),
                ("@x\n", 0),
                ("  def h(): 1\n", 0),
            ] {
                let edited = [&lines[..at], &[extra], &lines[at + dropped..]]
                    .concat()
                    .concat();
                assert_eq!(outline(&edited).ok(), parse(&edited).ok(), "{edited}");
            }
        }
    }

    #[test]
    fn finds_scopes_inside_every_compound_statement() {
        let text = gw_testkit::read("testdata/prose-scan/every_scope.py");
        let documented = outline(&text)
            .unwrap()
            .iter()
            .filter(|scope| scope.docstring.is_some())
            .count();
        assert_eq!(documented, text.matches("Doc.").count());
    }

    #[test]
    fn chains_parse_up_to_the_limit_and_are_refused_past_it() {
        // Each row is the text before the chain, one link, the text after the chain, and how many
        // levels the limit counts for a link.
        let chains: [(&str, &str, &str, usize); 8] = [
            ("x = ", "a+", "a", 2),
            ("x = ", "-", "a", 1),
            ("x = ", "a**", "a", 2),
            ("x = a", "()", "", 1),
            ("x = ", "not ", "a", 1),
            ("x = ", "lambda a, b: ", "a", 1),
            ("x = ", "a if b else ", "a", 4),
            ("if a: pass\n", "elif a: pass\n", "", 1),
        ];
        for (start, link, end, tokens) in chains {
            // The t-string sends the same tree through the second parser.
            for tail in ["\n", "\nt''\n"] {
                let chain =
                    |links: usize| outline(&format!("{start}{}{end}{tail}", link.repeat(links)));
                assert!(chain(MAX_CHAIN / tokens - 10).is_ok(), "{link}");
                assert_eq!(
                    chain(MAX_CHAIN * 2).unwrap_err().kind,
                    ErrorKind::TooComplex,
                    "{link}"
                );
            }
        }
    }

    #[test]
    fn long_flat_code_is_not_a_chain() {
        assert!(outline(&format!("x = [{}]\n", "f(a + 1), ".repeat(MAX_CHAIN * 2))).is_ok());
        assert!(outline(&"if a: pass\nelif b: pass\n".repeat(MAX_CHAIN + 1)).is_ok());
    }
}
