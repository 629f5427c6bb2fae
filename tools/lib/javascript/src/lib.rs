//! What a JavaScript or TypeScript module imports, exports and runs. The parser lives here alone.

mod common_js;
mod module;
mod parse;

pub use module::{Import, Module};
pub use parse::{EXTENSIONS, Error, read};
