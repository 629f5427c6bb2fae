//! One Op, as its record tells it.

use std::fmt;

use serde_json::{Value, json};

const ID_LENGTH: usize = 26;

/// An Op's id, which is a ULID. It is therefore safe in a path, and ids sort by time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct OpId([u8; ID_LENGTH]);

impl OpId {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let digits: [u8; ID_LENGTH] = text.try_into().ok()?;
        if digits.into_iter().all(is_ulid_digit) {
            Some(Self(digits))
        } else {
            None
        }
    }

    pub fn as_str(&self) -> &str {
        // The digits are ASCII, so this cannot fail.
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for OpId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A ULID is written in Crockford's base 32, which leaves out four letters.
fn is_ulid_digit(byte: u8) -> bool {
    match byte {
        b'I' | b'L' | b'O' | b'U' => false,
        _ => byte.is_ascii_digit() || byte.is_ascii_uppercase(),
    }
}

/// The events stay as JSON, because another program may have written them with fields missing or of
/// other types.
pub struct Op {
    pub id: OpId,
    pub started: Value,
    /// This is `None` while the Op is open.
    pub completed: Option<Value>,
}

impl Op {
    pub fn is_open(&self) -> bool {
        self.completed.is_none()
    }

    pub fn has_profile(&self, id: &str) -> bool {
        self.text("profile_id") == Some(id)
    }

    /// Returns a field of the `started` event, if it is a string.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.started[key].as_str()
    }

    pub fn outcome(&self) -> Option<&str> {
        self.completed.as_ref()?["outcome"].as_str()
    }

    /// Returns the subject of the commit that closes this Op.
    pub fn commit_subject(&self) -> String {
        let profile = self.text("profile_id").unwrap_or("unknown");
        let action = self.text("action").unwrap_or("unknown");
        format!("op({profile}): {action} [{:.8}]", self.id.as_str())
    }

    /// Returns the Op as `ops list --json` shows it.
    pub fn to_json(&self) -> Value {
        let mut op = json!({
            "invocation_id": self.id.as_str(),
            "profile_id": self.started["profile_id"],
            "started_at": self.started["started_at"],
        });
        if let Some(completed) = &self.completed {
            for key in ["completed_at", "outcome", "closed_by", "evidence_ref"] {
                op[key] = completed[key].clone();
            }
        }
        op["status"] = json!(if self.is_open() { "open" } else { "closed" });
        for key in ["action", "event", "request_text"] {
            op[key] = self.started[key].clone();
        }
        op
    }
}
