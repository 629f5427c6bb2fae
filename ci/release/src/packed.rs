//! What every format of the release shares.

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A file of the release.
pub struct Packed {
    pub name: String,
    pub content: Vec<u8>,
}
