//! What a JavaScript or TypeScript module imports, exports and runs. The parser lives here alone.

mod common_js;
mod globals;
mod module;
mod parse;

pub use module::{Global, Import, Module, Need};
pub use parse::{EXTENSIONS, Error, read};
