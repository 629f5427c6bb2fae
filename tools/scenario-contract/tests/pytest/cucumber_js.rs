//! Generates a suite for cucumber-js.

use fastrand::Rng;

use crate::feature::feature;
use crate::{File, pick, rarely};

const IMPORT: &str =
    "import { Given, When, Then, defineParameterType } from '@cucumber/cucumber';\n";
const COINS: &str = "defineParameterType({ name: 'coins', regexp: /\\d+ coins/ });\n";

pub fn suite(random: &mut Rng) -> Vec<File> {
    let paying = pick(
        random,
        &[
            "When('I pay {int} coins', (count) => {});",
            "When('I pay {coins}', (count) => {});",
            "When(/^I pay (\\d+) coins?$/, (count) => {});",
            "When(`I pay/spend {} coin(s)`, (count) => {});",
        ],
    );
    let paying = rarely(
        random,
        paying,
        &[
            "When('I pay {money}', (count) => {});",
            "When(/^i pay (\\d+) coins$/, (count) => {});",
            "When('I pay {int} coins', (count) => {};",
            "When('I pay {int} coins', function () {});",
        ],
    );
    let import = rarely(
        random,
        IMPORT,
        &["", "import { Given } from '@cucumber/cucumber';\n"],
    );
    let helper = rarely(
        random,
        "import { total } from '../../lib/till.mjs';\n",
        &[
            "import { sum } from '../../lib/till.mjs';\n",
            "import { total } from '../../lib/gone.mjs';\n",
        ],
    );
    let extra = rarely(random, "", &[COINS, "Given('a {word}', (thing) => {});\n"]);
    let place = rarely(
        random,
        "features/steps/paying.mjs",
        &["features/other/paying.mjs", "steps/paying.mjs"],
    );
    let config = pick(
        random,
        &[
            "{}",
            r#"{"import": ["features/steps/*.mjs"]}"#,
            r#"{"import": ["features/**/*.mjs", "steps/*.mjs"]}"#,
        ],
    );
    vec![
        ("features/shop.feature", feature(random)),
        (
            "features/steps/cart.mjs",
            format!(
                "{IMPORT}{helper}{COINS}Given('a cart', () => {{}});\nThen('it is done', () => {{}});\n"
            ),
        ),
        (place, format!("{import}{extra}{paying}\n")),
        ("lib/till.mjs", "export const total = 0;\n".into()),
        ("cucumber.json", format!(r#"{{"default": {config}}}"#)),
        (
            "package.json",
            r#"{"devDependencies": {"@cucumber/cucumber": "12"}}"#.into(),
        ),
    ]
}
