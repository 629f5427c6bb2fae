//! Runs the guards over two versions of a file, cheapest first.

use gw_python::Source;

use crate::patterns::Directives;
use crate::runtime_reads::RuntimeRead;
use crate::side::{Side, Version};
use crate::verdict::{Reason, Refusal, Verdict};
use crate::{directives, docstrings, header, runtime_reads, tokens, whole_text};

/// What a project adds to the proof.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub directives: Directives,
    /// Refuse any edit of a docstring with an example that a test may run, even one that leaves the example alone.
    pub examples_are_code: bool,
}

/// Judges two versions of a file, and stops at the first token that differs. A version that does
/// not exist is given as `None`.
pub fn prove(base: Option<&[u8]>, head: Option<&[u8]>, rules: &Rules) -> Verdict {
    run_guards(base, head, rules).unwrap_or_else(Verdict::Code)
}

/// Gives the same yes or no as [`prove`]. It also parses versions that differ, so that a syntax
/// error is reported ahead of any other reason.
pub fn classify(base: Option<&[u8]>, head: Option<&[u8]>, rules: &Rules) -> Verdict {
    let verdict = prove(base, head, rules);
    let parsing_adds_nothing = matches!(
        verdict.reason(),
        Reason::ProseOnly
            | Reason::NoBase
            | Reason::NoHead
            | Reason::Encoding
            | Reason::ParseError
            | Reason::TooComplex
    );
    if parsing_adds_nothing {
        return verdict;
    }
    for (version, bytes) in [(Version::Head, head), (Version::Base, base)] {
        if let Some(bytes) = bytes
            && let Err(error) = check_syntax(bytes)
        {
            return Verdict::Code(version.unreadable(&error));
        }
    }
    verdict
}

fn check_syntax(bytes: &[u8]) -> Result<(), gw_python::Error> {
    gw_python::outline(&Source::decode(bytes)?.text)?;
    Ok(())
}

/// The error is the first guard's refusal.
fn run_guards(base: Option<&[u8]>, head: Option<&[u8]>, rules: &Rules) -> Result<Verdict, Refusal> {
    let Some(head_bytes) = head else {
        return Err(Refusal::of_file(Reason::NoHead, "the file is gone"));
    };
    let base_bytes = base.unwrap_or_default();
    if base_bytes.is_empty() {
        let message = "the file is new, or was empty";
        return Err(Refusal::of_file(Reason::NoBase, message));
    }
    let head = Source::decode(head_bytes).map_err(|error| Version::Head.unreadable(&error))?;
    let base = Source::decode(base_bytes).map_err(|error| Version::Base.unreadable(&error))?;

    // Most changes are to code, and end here without the whole file being read.
    header::same_encoding(&base, &head)?;
    tokens::same_code(&base.text, &head.text)?;
    header::same_shebang(base_bytes, head_bytes)?;

    // These guards need all of the tokens.
    let head = Side::read(Version::Head, head_bytes, &head.text)?;
    let base = Side::read(Version::Base, base_bytes, &base.text)?;
    directives::same_and_in_place(&base, &head, &rules.directives)?;
    whole_text::same_script_metadata(&base, &head)?;
    whole_text::same_for_airflow(&base, &head)?;

    // The rest come after a parse of both versions.
    let head_scopes = head.scopes()?;
    let base_scopes = base.scopes()?;
    let edits = docstrings::edits(&base, &base_scopes, &head, &head_scopes);
    docstrings::only_prose_edited(&base, &head, &edits, &rules.directives)?;
    whole_text::no_new_bidi_controls(&base, &head)?;

    let mut notes = Vec::new();
    let (reads, docstrings) =
        runtime_reads::find(&head, &edits).map_err(|error| Version::Head.unreadable(&error))?;
    for RuntimeRead {
        note,
        is_beside_an_example,
    } in reads
    {
        if !is_beside_an_example || rules.examples_are_code {
            return Err(Refusal::at(
                Reason::RuntimeDocstring,
                note.line,
                note.message,
            ));
        }
        notes.push(note);
    }
    Ok(Verdict::Prose { notes, docstrings })
}
