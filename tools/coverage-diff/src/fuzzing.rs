//! Entry points to the parsers, for `ci/fuzz`. They are not a public interface.

pub fn patch(text: &[u8], head: &[u8]) {
    let Ok(sections) = crate::patch::parse(text, &has_even_length) else {
        return;
    };
    for section in sections {
        assert!(text.get(section.span.clone()).is_some());
        drop(section.undo(head));
    }
}

pub fn report(text: &[u8]) {
    drop(crate::report::parse(text, &|name| {
        has_even_length(name.as_bytes())
    }));
}

/// Stands in for a question about the repository, so that the input can reach both answers.
fn has_even_length(path: &[u8]) -> bool {
    path.len().is_multiple_of(2)
}
