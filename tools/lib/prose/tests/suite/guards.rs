//! Each guard's reason and line, at the edges that the labelled pairs leave out.

use gw_prose::Reason::{self, *};
use gw_prose::{Directives, MAX_SOURCE_BYTES, Rules, Verdict};

use crate::classify;

/// Asserts that the change from `base` to `head` is refused for this reason, on this line.
#[track_caller]
fn refused(base: &str, head: &str, reason: Reason, line: usize) {
    let Verdict::Code(refusal) = classify(base, head) else {
        panic!("{head:?} passed as prose")
    };
    assert_eq!(
        (refusal.reason, refusal.line),
        (reason, Some(line)),
        "{head:?}: {}",
        refusal.message
    );
}

#[test]
fn a_refusal_names_the_first_line_responsible() {
    refused("a\nb\nc\n", "# new\na\nB\nC\n", CodeDiff, 3);
    refused("x = '''a\nb'''\n", "x = '''a\nc'''\n", CodeDiff, 2);
    refused(
        "x = 1 if a else 2\n",
        "\nx = 1if a else 2\n",
        SyntaxLevel,
        2,
    );
    refused("a\nb  # noqa\n", "# new\na\nb\n", NoqaPragma, 3);
    refused("'''A.\nB.'''\n", "'''A.\n\\d'''\n", InvalidEscape, 2);
    refused("a\n# b\n", "a\n# b \u{202e}\n", Bidi, 2);
    refused("a\n", "a\nb = = 1\n", ParseError, 2);
}

#[test]
fn a_docstring_may_mention_a_type_comment_but_not_a_switch() {
    assert!(classify("'Add # type: ignore.'\n", "'Use # doctest: +SKIP.'\n").is_prose());
    refused(
        "'A.'\n",
        "'# type: ignore # pragma: no cover'\n",
        DocstringDirective,
        1,
    );
}

#[test]
fn a_directive_stays_with_its_code() {
    refused(
        "f(a, b)  # noqa\n",
        "f(a,\n  b)  # noqa\n",
        DirectiveMoved,
        2,
    );
    refused(
        "# pyre-ignore\nf(a, b)\n",
        "# pyre-ignore\nf(a,\n  b)\n",
        DirectiveMoved,
        1,
    );
    refused(
        "if a:\n  b\n  # pylint: disable=x\nc\n",
        "if a:\n  b\n# pylint: disable=x\nc\n",
        DirectiveMoved,
        3,
    );
    refused(
        "# cython: a=1\n\nx\n",
        "'Doc.'\n# cython: a=1\n\nx\n",
        DirectiveMoved,
        2,
    );
    refused(
        "def f():\n  'Doc.'\n  # fmt: off\n\n  a\n",
        "def f():\n  # fmt: off\n\n  'Doc.'\n  a\n",
        DirectiveMoved,
        2,
    );
    refused("a\n", "a  # newtool: disable=rule\n", ToolDirective, 1);
}

#[test]
fn metadata_and_switches_count_inside_docstrings() {
    let script = |dependencies| {
        format!("'''\n# /// script\n# dependencies = [{dependencies}]\n# ///\n'''\n")
    };
    refused(&script(""), &script("\"rich\""), ScriptMetadata, 3);
    refused(
        "'''Doc.'''\n",
        "'''isort:skip_file'''\n",
        DocstringDirective,
        1,
    );
    refused("('>>> 1')\n", "('>>> 2')\n", Doctest, 1);
    refused(
        "#!/usr/bin/env nix-shell\n#! nix-shell -p a\n",
        "#!/usr/bin/env nix-shell\n#! nix-shell -p b\n",
        Shebang,
        1,
    );
}

#[test]
fn harmless_edits_near_guarded_text_stay_prose() {
    for (base, head) in [
        (
            "# mypy: ignore-errors\nx\n",
            "'Doc.'\n# mypy: ignore-errors\n# Why.\nx\n",
        ),
        ("a\nb  # type: ignore", "a\nb  # type: ignore\n# End.\n"),
        (
            "# /// script\n# a = 1\n# ///\n# Old.\n",
            "# /// script\n# a = 1\n# ///\n# New.\n",
        ),
        ("'''Old \\d.'''\n", "'''New \\d.'''\n"),
        (
            "x  # Pragmatic, old\n",
            "x  # Pragmatic, new. Note: on Windows, TODO: ignore this\n",
        ),
        (
            "#!/usr/bin/env -S uv run --script\n# a\n",
            "#!/usr/bin/env -S uv run --script\n# b\n",
        ),
        (
            "x = '''a\nb'''  # old\n",
            "\u{feff}x = '''a\r\nb'''  # new\r\n",
        ),
    ] {
        let verdict = classify(base, head);
        let is_plain_prose = matches!(verdict, Verdict::Prose { notes, .. } if notes.is_empty());
        assert!(is_plain_prose, "{head:?}");
    }
}

#[test]
fn a_project_can_only_make_the_proof_stricter() {
    let directives = Directives::with_extra(&["^# keep-sorted".into()]).unwrap();
    let rules = Rules {
        directives,
        ..Rules::default()
    };
    let reason = |base: &str, head: &str| {
        gw_prose::prove(Some(base.as_bytes()), Some(head.as_bytes()), &rules).reason()
    };
    assert_eq!(reason("a\n", "# keep-sorted\na\n"), ToolDirective);
    assert_eq!(
        reason("'Old.'\nprint(__doc__)\n", "'New.'\nprint(__doc__)\n"),
        RuntimeDocstring
    );
    assert_eq!(reason("'Old.'\n", "'New.'\n"), ProseOnly);
}

#[test]
fn bad_input_is_code_with_its_reason() {
    let blocks: String = (0..150)
        .map(|depth| format!("{}if a:\n", " ".repeat(depth)))
        .collect();
    for (source, reason) in [
        (b"x = 1\0".to_vec(), ParseError),
        (b"\xff\xfex".to_vec(), ParseError),
        (b"#".repeat(MAX_SOURCE_BYTES + 1), TooLarge),
        (b"[".repeat(1_000_000), TooComplex),
        (b"f'{".repeat(1_000_000), TooComplex),
        (
            format!("f'{{{}a}}'", "-".repeat(500_000)).into(),
            TooComplex,
        ),
        (format!("{}a", "a+".repeat(500_000)).into(), TooComplex),
        (b"9".repeat(1_000_000), TooComplex),
        (blocks.into(), TooComplex),
        (b"def f(): 1\n".repeat(200_000), TooComplex),
        (format!("[{}]", "1,".repeat(600_000)).into(), TooComplex),
    ] {
        assert_eq!(
            classify(&source, [&source[..], b"\n# new\n"].concat()).reason(),
            reason
        );
    }
}
