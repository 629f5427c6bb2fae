//! The prose-only proof: two byte strings in, a verdict out. It touches no file and never panics.
//!
//! Two versions of a file are prose-only when their code tokens are spelled alike, both parse, and no guard finds
//! a comment or docstring that a tool acts on.

mod directives;
mod docstrings;
mod header;
mod patterns;
mod runtime_reads;
mod side;
mod tokens;
mod verdict;
mod whole_text;

use gw_python::Source;
pub use gw_python::limits::MAX_SOURCE_BYTES;
pub use patterns::Directives;
use side::{Side, Version};
pub use verdict::{Note, Reason, Refusal, Verdict};

/// What a project adds to the proof. Every setting makes it stricter.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub directives: Directives,
    /// Refuse a changed docstring that is probably read at run time, instead of noting it.
    pub runtime_docstrings_are_code: bool,
}

/// Judges a pair, stopping at the first token that differs. `None` is a file that does not exist.
pub fn prove(base: Option<&[u8]>, head: Option<&[u8]>, rules: &Rules) -> Verdict {
    run_guards(base, head, rules).map_or_else(Verdict::Code, |notes| Verdict::Prose { notes })
}

/// The same yes or no as [`prove`], but it parses a pair that differs too, to report a syntax error first.
pub fn classify(base: Option<&[u8]>, head: Option<&[u8]>, rules: &Rules) -> Verdict {
    let verdict = prove(base, head, rules);
    use Reason::{Encoding, NoBase, NoHead, ParseError, ProseOnly, TooComplex};
    if matches!(
        verdict.reason(),
        ProseOnly | NoBase | NoHead | Encoding | ParseError | TooComplex
    ) {
        return verdict;
    }
    let syntax_error = [(Version::Head, head), (Version::Base, base)]
        .into_iter()
        .find_map(|(version, bytes)| {
            let parsed = Source::decode(bytes?).and_then(|source| gw_python::outline(&source.text));
            parsed.err().map(|error| version.unreadable(&error))
        });
    syntax_error.map_or(verdict, Verdict::Code)
}

fn run_guards(
    base: Option<&[u8]>,
    head: Option<&[u8]>,
    rules: &Rules,
) -> Result<Vec<Note>, Refusal> {
    let head_bytes = head.ok_or_else(|| Refusal::of_file(Reason::NoHead, "the file is gone"))?;
    let base_bytes = base
        .filter(|bytes| !bytes.is_empty())
        .ok_or_else(|| Refusal::of_file(Reason::NoBase, "the file is new, or was empty"))?;
    let head = Source::decode(head_bytes).map_err(|error| Version::Head.unreadable(&error))?;
    let base = Source::decode(base_bytes).map_err(|error| Version::Base.unreadable(&error))?;

    header::same_encoding(&base, &head)?;
    tokens::same_code(&base.text, &head.text)?;
    header::same_shebang(base_bytes, head_bytes)?;

    let head = Side::read(Version::Head, &head.text)?;
    let base = Side::read(Version::Base, &base.text)?;
    directives::same_and_in_place(&base, &head, &rules.directives)?;
    whole_text::same_script_metadata((base_bytes, &base), (head_bytes, &head))?;

    let (head_scopes, base_scopes) = (head.scopes()?, base.scopes()?);
    let edits = docstrings::edits(&base, &head, [&base_scopes, &head_scopes]);
    docstrings::only_prose_edited(&base, &head, &edits, &rules.directives)?;
    whole_text::no_new_bidi_controls(&base, &head)?;

    let notes = runtime_reads::notes(&head, &head_scopes, &edits);
    match notes.first() {
        Some(note) if rules.runtime_docstrings_are_code => Err(Refusal::at(
            Reason::RuntimeDocstring,
            note.line,
            note.message.clone(),
        )),
        _ => Ok(notes),
    }
}
