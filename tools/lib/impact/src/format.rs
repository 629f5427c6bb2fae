//! The map's file: a line that names the format and its version, a CRC-32, and then the map in
//! postcard's encoding.

use crate::map::{Prerequisites, TestMap};
use crate::packed::{self, Packed};
use crate::setup::Setup;
use crate::surroundings::Surroundings;
use crate::unusable::{MAX_MAP_BYTES, Unusable, VERSION};

const FIRST_VERSION: u32 = 1;
const NAME: &str = "gatewright test map ";

impl TestMap {
    /// Whether a file that starts with these bytes is a map of any version, whole or cut short.
    pub fn may_start_with(start: &[u8]) -> bool {
        start.iter().zip(NAME.as_bytes()).all(|(a, b)| a == b)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Unusable> {
        let bytes = seal(&packed::encode(self));
        if bytes.len() > MAX_MAP_BYTES {
            return Err(Unusable::TooLarge);
        }
        Ok(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Unusable> {
        if bytes.len() > MAX_MAP_BYTES {
            return Err(Unusable::TooLarge);
        }
        let (version, rest) = split_version(bytes).ok_or(Unusable::Damaged)?;
        if version != VERSION && version != FIRST_VERSION {
            return Err(Unusable::OtherVersion(version));
        }
        let (checksum, body) = rest.split_first_chunk().ok_or(Unusable::Damaged)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(body) {
            return Err(Unusable::Damaged);
        }
        if version == VERSION {
            return Self::from_body(body);
        }
        // The first format ends where the surroundings now begin.
        let (no_needs, nothing) = (Vec::<Prerequisites>::new(), Packed::default());
        let rest = packed::encode(&(Surroundings::default(), no_needs, [&nothing; 3]));
        let mut map = Self::from_body(&[body, &rest].concat())?;
        map.is_outdated = true;
        // That format holds the test command in the clear.
        map.setup = Setup::default();
        Ok(map)
    }

    /// Reads what follows the checksum. A fuzzer starts here, since it cannot guess checksums.
    pub fn from_body(body: &[u8]) -> Result<Self, Unusable> {
        let map: Self = postcard::from_bytes(body).map_err(|_| Unusable::Damaged)?;
        let of_tests = map.tests.iter().map(|test| &test.file);
        let loaded = map.files.iter().flat_map(|file| &file.loads);
        let mut ids = of_tests.chain(loaded).chain(&map.session_loads);
        let has_sound_times = map
            .tests
            .iter()
            .all(|test| (0.0..f32::MAX).contains(&test.seconds));
        let is_no_test = |index: &u32| *index as usize >= map.tests.len();
        let names_no_test = map
            .prerequisites
            .iter()
            .any(|it| is_no_test(&it.test) || it.earlier.iter().any(is_no_test));
        if !has_sound_times || names_no_test || ids.any(|id| id.index() >= map.files.len()) {
            return Err(Unusable::Damaged);
        }
        Ok(map)
    }
}

fn seal(body: &[u8]) -> Vec<u8> {
    let first_line = format!("{NAME}{VERSION}\n");
    [
        first_line.as_bytes(),
        &crc32fast::hash(body).to_le_bytes(),
        body,
    ]
    .concat()
}

fn split_version(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let after_name = bytes.strip_prefix(NAME.as_bytes())?;
    let line_end = after_name.iter().position(|byte| *byte == b'\n')?;
    let version = str::from_utf8(&after_name[..line_end]).ok()?.parse().ok()?;
    Some((version, &after_name[line_end + 1..]))
}
