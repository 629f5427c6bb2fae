//! A module as a list of definitions: what each binds, what it uses, and a fingerprint of its text.
//!
//! Test selection compares these lists to see what a change touched. Start reading at `model`.

mod branches;
mod collect;
mod fingerprint;
mod imports;
mod model;
mod scopes;
#[cfg(test)]
mod tests;
mod uses;

use std::panic::catch_unwind;

pub use fingerprint::Fingerprint;
pub use model::{
    Action, Definition, Definitions, Fingerprints, Import, Kind, LineRange, Reference, Reflection,
    Root, Uses,
};

use crate::complexity::check_complexity;
use crate::error::{Error, ErrorKind};
use crate::limits::PARSER_STACK_BYTES;
use crate::ruff;

/// Accepts Python up to 3.14.
pub fn definitions(text: &str) -> Result<Definitions, Error> {
    check_complexity(text)?;
    let read = || collect::definitions(text, &ruff::parse(text)?.body);
    match stacker::maybe_grow(PARSER_STACK_BYTES, 2 * PARSER_STACK_BYTES, || {
        catch_unwind(read)
    }) {
        Ok(result) => result,
        Err(_) => Err(Error::at(
            ErrorKind::Syntax,
            text.as_bytes(),
            0,
            "the parser gave up",
        )),
    }
}
