//! The values of `--format`, which are diff-cover's.

use std::path::PathBuf;
use std::str::FromStr;

use gw_cli::github::Level;

/// A form to write the score in, besides what is printed.
#[derive(Debug, Clone)]
pub enum Format {
    Html(PathBuf),
    Json(PathBuf),
    Markdown(PathBuf),
    Annotations(Level),
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().split_once(':') {
            Some(("html", file)) => Ok(Self::Html(file.into())),
            Some(("json", file)) => Ok(Self::Json(file.into())),
            Some(("markdown", file)) => Ok(Self::Markdown(file.into())),
            Some(("github-annotations", "notice")) => Ok(Self::Annotations(Level::Notice)),
            Some(("github-annotations", "warning")) => Ok(Self::Annotations(Level::Warning)),
            Some(("github-annotations", "error")) => Ok(Self::Annotations(Level::Error)),
            _ => Err("use html:FILE, json:FILE, markdown:FILE or \
                      github-annotations:notice, warning or error"),
        }
    }
}
