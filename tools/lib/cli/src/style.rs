//! The few colours that all programs share. They reach a terminal only.

use std::fmt::Display;
use std::io::{stderr, stdout};
use std::sync::LazyLock;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

/// Whether stdout or stderr shows colours.
///
/// Painting a long report only to strip it again would double the time that it takes.
pub(crate) fn colours_are_seen() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        AutoStream::choice(&stdout()) != ColorChoice::Never
            || AutoStream::choice(&stderr()) != ColorChoice::Never
    });
    *ANSWER
}

fn paint(style: Style, text: impl Display) -> String {
    if colours_are_seen() {
        format!("{style}{text}{style:#}")
    } else {
        text.to_string()
    }
}

pub fn good(text: impl Display) -> String {
    paint(AnsiColor::Green.on_default().bold(), text)
}

pub fn caution(text: impl Display) -> String {
    paint(AnsiColor::Yellow.on_default().bold(), text)
}

pub fn bad(text: impl Display) -> String {
    paint(AnsiColor::Red.on_default().bold(), text)
}

pub fn strong(text: impl Display) -> String {
    paint(Style::new().bold(), text)
}

pub fn faint(text: impl Display) -> String {
    paint(Style::new().dimmed(), text)
}
