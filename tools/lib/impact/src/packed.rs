//! A list whose entries stay encoded until they are asked for. A selection reads few of a map's
//! nodes, so this is what keeps a large map quick to open.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::unusable::Unusable;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Packed {
    /// Where each entry ends in `bytes`.
    ends: Vec<u32>,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("the map's types all have a known length")
}

impl Packed {
    pub fn of(entries: &[impl Serialize]) -> Self {
        let mut packed = Self::default();
        for entry in entries {
            packed.push(&encode(entry));
        }
        packed
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, encoded: &[u8]) {
        self.bytes.extend(encoded);
        // A map that overflows this is past its size limit, and is never written.
        self.ends.push(self.bytes.len() as u32);
    }

    pub fn encoded(&self, index: usize) -> Result<&[u8], Unusable> {
        let end = *self.ends.get(index).ok_or(Unusable::Damaged)?;
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        self.bytes
            .get(start as usize..end as usize)
            .ok_or(Unusable::Damaged)
    }

    pub fn get<T: DeserializeOwned>(&self, index: usize) -> Result<T, Unusable> {
        postcard::from_bytes(self.encoded(index)?).map_err(|_| Unusable::Damaged)
    }
}
