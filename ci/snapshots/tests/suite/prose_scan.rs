use gw_testkit::Sandbox;

use crate::transcript::{assert_help, assert_transcript, repository};

/// A history of one prose commit and one code commit.
fn project() -> Sandbox {
    let project = repository();
    project.write("shop/__init__.py", "");
    project.write(
        "shop/price.py",
        "def total(prices):\n    \"\"\"Add up.\"\"\"\n    return sum(prices)\n",
    );
    project.write("shop/tax.py", "RATE = 1\n");
    project.write("README.md", "Shop\n");
    project.commit();
    project.write(
        "shop/price.py",
        "def total(prices):\n    \"\"\"Add them up.\"\"\"\n    return sum(prices)\n",
    );
    project.write("README.md", "The shop\n");
    project.commit();
    project.write(
        "shop/price.py",
        "def total(prices):\n    \"\"\"Sum.\"\"\"\n    return sum(prices)\n",
    );
    project.write("shop/tax.py", "RATE = 2\n");
    project.write("shop/notes.md", "Packaged\n");
    project.write("requirements.txt", "click\n");
    project.write("logo.png", "PNG\n");
    project.commit();
    project
}

#[test]
fn help() {
    assert_help(
        "prose-scan",
        &["verdict", "classify", "reduce", "history", "roles"],
    );
}

#[test]
fn answers() {
    let commands = [
        "prose-scan --base HEAD~2 --head HEAD~1",
        "prose-scan --base HEAD~2 --head HEAD~1 --json",
        "prose-scan --base HEAD~2 --head HEAD~1 --github",
        "prose-scan verdict --base HEAD~1",
        "prose-scan verdict --base HEAD~1 --json",
        "prose-scan verdict --base HEAD~1 --github",
        "prose-scan",
        "printf 'shop/tax.py\\nREADME.md\\n' | prose-scan --paths-from -",
        "prose-scan reduce --base HEAD~1",
        "prose-scan reduce --base HEAD~1 --json --github",
        "prose-scan classify shop/price.py shop/price.py",
        "prose-scan classify shop/price.py shop/tax.py",
        "prose-scan classify shop/price.py shop/tax.py --json --github",
        "prose-scan history",
        "prose-scan history --json",
        "prose-scan history --github",
        "prose-scan roles",
        "prose-scan -C shop roles notes.md ../tests/test_new.py --json --github",
    ];
    assert_transcript("prose-scan.answers", &project(), &commands);
}

#[test]
fn errors() {
    let commands = [
        "prose-scan --base nowhere",
        "prose-scan reduce --base nowhere",
        "prose-scan --head nowhere",
        "prose-scan classify absent.py shop/tax.py",
        "prose-scan -C absent",
        "prose-scan -C ..",
        "prose-scan histroy",
        "prose-scan --generat man",
        "prose-scan --bsae HEAD",
        "prose-scan --doc-glob 'docs/['",
        "echo 'prose-scan: {doc_glob: []}' >.gatewright.yml; prose-scan",
    ];
    assert_transcript("prose-scan.errors", &project(), &commands);
}
