//! The parsers, for `ci/fuzz`. This is no public interface.

pub fn patch(text: &[u8], head: &[u8]) {
    for section in crate::patch::parse(text, &|path| path.len() % 2 == 0).unwrap_or_default() {
        assert!(text.get(section.span.clone()).is_some());
        drop(section.undo(head));
    }
}

pub fn report(text: &[u8]) {
    drop(crate::report::parse(text, &|name| name.len() % 2 == 0));
}
