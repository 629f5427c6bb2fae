mod golden;

#[test]
fn lanes_follow_the_contract_and_every_guard_matters() {
    let (idle, busy) = ("select gate", "select test coverage gate");
    golden::verify(
        "modules.yml",
        &[
            ("prose-only", idle, ""),
            ("cli code", busy, "cli"),
            ("status code", busy, "status"),
            ("prose-only in status", idle, ""),
            ("mixed", busy, "status"),
            ("docs-only", idle, ""),
            ("config", busy, "cli status"),
            ("unmapped source", busy, "cli status"),
            ("null base", busy, "cli status"),
        ],
    );
}
