//! What a report says of a file's text, by which it can prove to be of another version.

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
    pub(super) fn of_function(qualified: &str, line: usize, place: Place) -> Option<Self> {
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
