//! The libFuzzer program. The variable `FUZZ_TARGET` chooses which target it runs.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<gw_fuzz::Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let (_, target) = gw_fuzz::TARGETS
        .into_iter()
        .find(|(known, _)| *known == name)
        .expect("FUZZ_TARGET names a folder of testdata/fuzz");
    target
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
