//! The few colours that all the tools share. [`crate::output`] strips them when nobody is watching.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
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
