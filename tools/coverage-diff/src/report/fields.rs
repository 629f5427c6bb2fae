//! The numbers in a report, and the limit on an item's size, which XML and LCOV share.

use anyhow::{Context, Result};

/// One line or tag of a report is held in memory at a time, and this is the most that it may be.
pub(super) const MAX_ITEM_BYTES: u64 = 1 << 20;

/// Reads only the sign of a count, because counters overflow and some tools write them as floats.
pub(super) fn is_positive(count: &str) -> Result<bool> {
    // Nearly every count is one digit, which is quicker to test than to parse.
    if let [digit @ b'0'..=b'9'] = count.as_bytes() {
        return Ok(*digit != b'0');
    }
    let number: f64 = count
        .trim()
        .parse()
        .with_context(|| format!("{count:?} is not a count"))?;
    Ok(number > 0.0)
}

pub(super) fn line_number(text: &str) -> Result<usize> {
    let number: u32 = text
        .trim()
        .parse()
        .with_context(|| format!("{text:?} is not a line number"))?;
    Ok(number as usize)
}
