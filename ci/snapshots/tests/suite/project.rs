//! The config's `project` section corrects a role for every program at once.

use crate::transcript::{assert_transcript, repository};

const CONFIG: &str = "\
project:
  source: [prompts, scripts/serve.py]
  test: ['smoke/*.py']
";

const REGISTRY: &str =
    "modules: [{module: shop, tier: fast, shard_count: 1, roots: ['shop/**']}]\n";

#[test]
fn a_correction_reaches_every_program() {
    let project = repository();
    project.write("../config.yml", CONFIG);
    project.write(
        "../report.lcov",
        "SF:shop/__init__.py\nDA:1,1\nend_of_record\n",
    );
    project.write("../WP01.md", "---\npre_review_test_scope: shop\n---\n");
    project.write(".gitignore", ".gatewright.yml\n");
    project.write("modules.yml", REGISTRY);
    project.write("shop/__init__.py", "RATE = 1\n");
    project.commit();
    project.write("prompts/system.md", "Be brief.\n");
    project.write("scripts/serve.py", "import shop\n");
    project.write("smoke/login.py", "import shop\n");

    let questions = [
        "prose-scan",
        "coverage-diff ../report.lcov",
        "echo prompts/system.md | ci-lanes select --registry modules.yml --paths-from -",
        "echo smoke/login.py | review-gate scope --wp ../WP01.md --paths-from -",
    ];
    let correct = ["cp ../config.yml .gatewright.yml"];
    let mistype = ["echo 'project: {tests: [smoke]}' >.gatewright.yml; prose-scan"];
    let commands = [&questions[..], &correct, &questions, &mistype].concat();
    assert_transcript("project.corrections", &project, &commands);
}
