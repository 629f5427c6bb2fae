//! Generates a suite for pytest-bdd.

use fastrand::Rng;

use crate::feature::feature;
use crate::{File, pick, rarely};

const IMPORT: &str = "import re\nfrom pathlib import Path\nfrom pytest_bdd import given, parsers, scenario, scenarios, step, then, when\n";

fn definition(decorator: &str) -> String {
    format!("{decorator}\ndef anything(): pass\n")
}

pub fn suite(random: &mut Rng) -> Vec<File> {
    let paying = pick(
        random,
        &[
            "@when(parsers.parse('I PAY {n:d} coins'))",
            "@step(parsers.re(r'I pay \\d+ coins'))",
            "@when(parsers.re(r'i pay \\S+ coins', re.I))",
        ],
    );
    let paying = rarely(
        random,
        paying,
        &[
            "@when('I pay {n} coins')",
            "@when(parsers.re(r'I pay \\d+'))",
            "@when(parsers.parse('I PAY {n} coins', case_sensitive=True))",
        ],
    );
    let exports = rarely(random, "", &["__all__ = ['anything']\n"]);
    let import = pick(
        random,
        &["from paying import *\n", "pytest_plugins = ['paying']\n"],
    );
    let import = rarely(
        random,
        import,
        &["", "import paying\n", "from paying import anything\n"],
    );
    let conftest = rarely(
        random,
        "tests/conftest.py",
        &[
            "tests/other/conftest.py",
            "tests/shop/conftest.py",
            "conftest.py",
            "tests/test_other.py",
        ],
    );

    let binding = pick(
        random,
        &[
            "scenarios('shop.feature')",
            "scenarios('.')",
            "scenarios(str(Path(__file__).parent))",
            "@scenario('shop.feature', 'One')\ndef test_one(): pass\nscenarios('shop.feature')",
        ],
    );
    let binding = rarely(
        random,
        binding,
        &[
            "scenarios('shop.feature', 'gone.feature')",
            "@scenario('shop.feature', 'Gone')\ndef test_one(): pass",
            "@scenario('shop.feature', 'Two')\ndef test_two(): pass",
        ],
    );
    let options = pick(
        random,
        &[
            "",
            "addopts = -m 'not slow'",
            "bdd_features_base_dir = tests/shop",
        ],
    );
    let options = rarely(random, options, &["addopts = -p paying"]);
    vec![
        ("tests/shop/shop.feature", feature(random)),
        (
            "tests/shop/test_shop.py",
            format!(
                "{IMPORT}{import}{binding}\n{}",
                definition("@given('a cart')")
            ),
        ),
        (
            conftest,
            format!("{IMPORT}{}", definition("@then('it is done')")),
        ),
        (
            "lib/paying.py",
            format!("{IMPORT}{exports}{}", definition(paying)),
        ),
        (
            "pytest.ini",
            format!("[pytest]\npythonpath = lib\n{options}\n"),
        ),
    ]
}
