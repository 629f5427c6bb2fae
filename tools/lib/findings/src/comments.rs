//! Finds the comments of a file, so that text inside a string is never taken for a suppression.

mod code;
mod gherkin;
pub mod layout;
mod yaml;

use std::path::Path;

use crate::source::Source;
use layout::Layout;

/// The file's extension tells its language. `fallback` is the extension to assume for any other.
pub fn find<'a>(file: &str, source: &'a Source, fallback: &str) -> Layout<'a> {
    let extension = Path::new(file).extension().unwrap_or_default();
    let extension = extension.to_string_lossy().to_lowercase();
    by_extension(&extension, source)
        .or_else(|| by_extension(fallback, source))
        .unwrap_or_default()
}

fn by_extension<'a>(extension: &str, source: &'a Source) -> Option<Layout<'a>> {
    Some(match extension {
        "feature" => gherkin::layout(source),
        "yml" | "yaml" => yaml::layout(source),
        "py" => code::layout(source, &code::PYTHON),
        "rs" => code::layout(source, &code::RUST),
        "java" | "kt" | "kts" => code::layout(source, &code::JVM),
        "js" | "cjs" | "mjs" | "jsx" | "ts" | "cts" | "mts" | "tsx" => {
            code::layout(source, &code::JAVASCRIPT)
        }
        _ => return None,
    })
}
