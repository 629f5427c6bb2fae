//! What a report says of a file's text, by which it can prove to be of another version.

use std::borrow::Cow;

use cpp_demangle::{DemangleOptions, Symbol};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Claim {
    /// The MD5 of a line, in Base64 with no padding.
    Checksum {
        line: usize,
        md5: String,
    },
    Function(FunctionClaim),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FunctionClaim {
    /// This has no class or module before it.
    pub name: String,
    pub line: usize,
    pub place: Place,
}

/// Where a claim's line lies in its function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Start,
    Inside,
}

const MD5_LENGTH: usize = 22;
/// A longer symbol can take long to demangle, and claims nothing.
const MAX_SYMBOL_BYTES: usize = 512;

impl Claim {
    /// LCOV allows other hashes, which prove nothing here.
    pub(super) fn of_checksum(line: usize, checksum: &str) -> Option<Self> {
        let md5 = checksum.trim().trim_end_matches('=');
        (md5.len() == MD5_LENGTH).then(|| Self::Checksum {
            line,
            md5: md5.into(),
        })
    }

    /// A name such as `(anonymous_0)` or `<init>` is not in the source, and claims nothing.
    pub(super) fn of_function(symbol: &str, line: usize, place: Place) -> Option<Self> {
        let qualified = demangled(symbol).map_or(Cow::Borrowed(symbol), Cow::Owned);
        let name = qualified.rsplit(['.', ':']).next()?;
        let is_plain = !name.is_empty()
            && name
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || it == b'_');
        (is_plain && line > 0).then(|| {
            Self::Function(FunctionClaim {
                name: name.into(),
                line,
                place,
            })
        })
    }
}

/// The path of a function that Rust or C++ has mangled, without its parameters and type arguments.
fn demangled(symbol: &str) -> Option<String> {
    // LLVM puts the file's name before a symbol that is private to it.
    let symbol = symbol.rsplit([':', ';']).next()?;
    if !symbol.starts_with('_') || symbol.len() > MAX_SYMBOL_BYTES {
        return None;
    }
    let path = match rustc_demangle::try_demangle(symbol) {
        Ok(path) if symbol.starts_with("_R") || symbol.contains("17h") => format!("{path:#}"),
        _ => {
            let options = DemangleOptions::new().no_params().no_return_type();
            Symbol::new(symbol)
                .ok()?
                .demangle_with_options(&options)
                .ok()?
        }
    };
    let mut depth = 0;
    let outside_brackets = path.chars().filter(|mark| {
        let was_outside = depth == 0;
        depth += i32::from(*mark == '<') - i32::from(*mark == '>');
        was_outside && depth == 0
    });
    let path: String = outside_brackets.collect();
    Some(path.trim_end_matches(':').into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mangled_symbol_claims_the_name_in_the_source() {
        for (symbol, expected) in [
            ("_ZN4shop4Cart5totalEi", Some("total")),
            ("cart.cc:_ZL5totali", Some("total")),
            ("_Z5totalIiET_S0_", Some("total")),
            ("_ZN4shop5total17h0123456789abcdefE", Some("total")),
            ("_RNvCs1234_4shop5total", Some("total")),
            ("_RINvCs1234_4shop5totallEB2_", Some("total")),
            ("_RNCNvCs1234_4shop5total0B3_", None),
            ("_ZN4CartD2Ev", None),
            ("_private", Some("_private")),
        ] {
            let claim = Claim::of_function(symbol, 1, Place::Start);
            let name = claim.map(|claim| match claim {
                Claim::Function(function) => function.name,
                Claim::Checksum { md5, .. } => md5,
            });
            assert_eq!(name.as_deref(), expected, "{symbol}");
        }
    }
}
