mod golden;

#[test]
fn lanes_follow_the_contract_and_every_guard_matters() {
    let everything = "changes prose-scan lint architecture tests-cli tests-status tests-docs gate";
    golden::verify(
        "router.yml",
        &[
            ("prose-only", "changes prose-scan lint tests-docs gate", ""),
            (
                "cli code",
                "changes prose-scan lint architecture tests-cli gate",
                "",
            ),
            (
                "status code",
                "changes prose-scan lint architecture tests-status gate",
                "",
            ),
            (
                "prose-only in status",
                "changes prose-scan lint tests-docs gate",
                "",
            ),
            (
                "mixed",
                "changes prose-scan lint architecture tests-cli tests-status gate",
                "",
            ),
            ("docs-only", "changes prose-scan lint tests-docs gate", ""),
            ("config", everything, ""),
            ("unmapped source", everything, ""),
            ("null base", everything, ""),
        ],
    );
}
