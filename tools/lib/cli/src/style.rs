//! The few colours that all the tools share. [`crate::output`] strips them when nobody is watching.

use std::fmt::Display;
use std::io::{stderr, stdout};
use std::sync::LazyLock;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

/// Painting a long report only to strip it again would double the time that it takes.
pub(crate) static ANY_COLOUR: LazyLock<bool> = LazyLock::new(|| {
    [AutoStream::choice(&stdout()), AutoStream::choice(&stderr())] != [ColorChoice::Never; 2]
});

fn paint(style: Style, text: impl Display) -> String {
    if *ANY_COLOUR {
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
