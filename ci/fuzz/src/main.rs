#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<gw_fuzz::Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    gw_fuzz::TARGETS
        .iter()
        .find(|(own, _)| *own == name)
        .expect("FUZZ_TARGET names a folder of testdata/fuzz")
        .1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
