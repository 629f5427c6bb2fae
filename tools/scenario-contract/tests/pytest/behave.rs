//! Generates a suite for behave.

use fastrand::Rng;

use crate::feature::feature;
use crate::{File, pick, rarely};

const IMPORT: &str = "from behave import *\n";

fn definition(decorator: &str) -> String {
    format!("{decorator}\ndef anything(context, *values, **named): pass\n")
}

pub fn suite(random: &mut Rng) -> Vec<File> {
    let paying = match random.u8(..4) {
        0 => rarely(
            random,
            "use_step_matcher('re')\n@when(r'I pay \\d+ coins')",
            &[
                "use_step_matcher('re')\n@when(r'^I pay \\d+ coins$')",
                "use_step_matcher('re')\n@when(r'I pay|nothing')",
                "@when(r'I pay \\d+ coins')",
            ],
        ),
        1 => "use_step_matcher('re0')\n@step(r'^I pay \\d+')",
        _ => rarely(
            random,
            "@when('I pay {n:d} coins')",
            &[
                "@when('I pay {n} coins')",
                "@step('I PAY {n} coins')",
                "@when('I pay {n:Coins} coins')",
            ],
        ),
    };
    // An imported module leaves its matcher in force for the module that imports it.
    let import = pick(
        random,
        &[
            "from till import paying\n",
            "import till.paying\n",
            "from till.paying import *\n",
        ],
    );
    let import = rarely(
        random,
        import,
        &[
            "",
            "import till\n",
            "from till.paying import gone\n",
            "from till import paying(\n",
        ],
    );
    let done = pick(random, &["@then('it is done')", "@step('it is done')"]);
    let done = rarely(
        random,
        done,
        &["@then('it is {state}')", "@then('it is .*')"],
    );
    let later = rarely(
        random,
        "@given('unused')",
        &[
            "@given('a cart')",
            "@then('it is done twice')",
            "@when('I pay 3 coins')",
            "@step('a cart')",
        ],
    );
    let hook = "def before_scenario(context, scenario):\n    if 'skip' in scenario.effective_tags:\n        scenario.skip()\n";
    vec![
        ("features/shop.feature", feature(random)),
        (
            "features/steps/cart.py",
            format!(
                "{IMPORT}{}{import}{}",
                definition("@given('a cart')"),
                definition(done)
            ),
        ),
        ("features/steps/later.py", definition(later)),
        (
            "features/steps/till/paying.py",
            format!("{IMPORT}{}", definition(paying)),
        ),
        ("features/environment.py", pick(random, &["", hook]).into()),
        (
            "behave.ini",
            format!(
                "[behave]\n{}\n",
                pick(random, &["", "default_tags = not @slow", "tags = -slow"])
            ),
        ),
    ]
}
