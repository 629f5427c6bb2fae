//! Builds small projects, edits them at random, and compares each selection with what really breaks.
//!
//! `GATEWRIGHT_TEST_SEEDS` sets how many projects are built.

use gw_testkit::Sandbox;

use crate::shop::{self, failing_tests, holds, record, targets};

const PARTS: usize = 18;
const PARTS_PER_MODULE: usize = 3;
const EDITS: usize = 6;

/// One way to define a number, and the expression that gives it. `NAME` is the part's name, `INPUT`
/// is the expression of an earlier part, and `KNOB` is a number. `DEFAULT` is a part's other number.
struct Form {
    definition: &'static str,
    usage: &'static str,
}

const FORMS: &[Form] = &[
    Form {
        definition: "NAME = KNOB + INPUT",
        usage: "NAME",
    },
    Form {
        definition: "def NAME(x=DEFAULT):\n    return x + KNOB + INPUT",
        usage: "NAME()",
    },
    Form {
        definition: "NAME = {'k': lambda: KNOB + INPUT}",
        usage: "NAME['k']()",
    },
    Form {
        definition: "@functools.lru_cache\ndef NAME():\n    return KNOB + INPUT",
        usage: "NAME()",
    },
    Form {
        definition: "_NAME = None\ndef NAME():\n    global _NAME\n    if _NAME is None:\n        _NAME = KNOB + INPUT\n    return _NAME",
        usage: "NAME()",
    },
    Form {
        definition: "class _NAME:\n    size = DEFAULT\n    def get(self):\n        return self.size + INPUT\nclass NAME(_NAME):\n    def get(self):\n        return super().get() + KNOB",
        usage: "NAME().get()",
    },
    Form {
        definition: "class _NAME:\n    @functools.cached_property\n    def size(self):\n        return KNOB + INPUT\nNAME = _NAME()",
        usage: "NAME.size",
    },
    Form {
        definition: "class _NAME:\n    def __init__(self):\n        self.seen = {}\n    def get(self):\n        if 1 not in self.seen:\n            self.seen[1] = KNOB + INPUT\n        return self.seen[1]\nNAME = _NAME()",
        usage: "NAME.get()",
    },
    Form {
        definition: "NAME = []\n@NAME.append\ndef _NAME():\n    return KNOB + INPUT",
        usage: "NAME[0]()",
    },
    Form {
        definition: "def NAME():\n    yield KNOB\n    yield INPUT",
        usage: "sum(NAME())",
    },
    Form {
        definition: "if DEFAULT % 2:\n    NAME = KNOB\nelse:\n    NAME = INPUT",
        usage: "NAME",
    },
    Form {
        definition: "def NAME():\n    return int(pathlib.Path('data/NAME.dat').read_text()) + INPUT",
        usage: "NAME()",
    },
    Form {
        definition: "def _NAME(n):\n    return lambda f: functools.wraps(f)(lambda: f() + n)\n@_NAME(DEFAULT)\ndef NAME():\n    return KNOB + INPUT",
        usage: "NAME()",
    },
    Form {
        definition: "class NAME:\n    def __int__(self):\n        return KNOB + INPUT\n    if DEFAULT % 2:\n        __int__ = lambda self: 0",
        usage: "NAME().__int__()",
    },
    Form {
        definition: "class _NAME:\n    size = KNOB\nclass NAME(_NAME):\n    if DEFAULT % 2 == 0:\n        size = INPUT",
        usage: "NAME.size",
    },
    Form {
        definition: "def _NAME():\n    'KNOB'\ndef NAME():\n    return int(_NAME.__doc__) + INPUT",
        usage: "NAME()",
    },
    Form {
        definition: "_NAME_1 = KNOB\n_NAME_DEFAULT = INPUT\ndef NAME():\n    return sum(v for k, v in list(globals().items()) if k.startswith('_NAME_'))",
        usage: "NAME()",
    },
];

/// The ways to reach a name of another module: an import, and what stands before the name.
const IMPORTS: &[(&str, &str)] = &[
    ("from shop.MODULE import NAME", ""),
    ("import shop.MODULE", "shop.MODULE."),
    ("from shop import MODULE as via_NAME", "via_NAME."),
    ("from shop.MODULE import *", ""),
    (
        "import importlib",
        "importlib.import_module('shop.MODULE').",
    ),
];

struct Part {
    form: &'static Form,
    knob: u32,
    default: u32,
    /// The earlier part that it adds, with the position in `IMPORTS` of the way to reach it.
    input: Option<(usize, usize)>,
}

fn random_input(random: &mut fastrand::Rng, index: usize) -> Option<(usize, usize)> {
    (index > 0 && random.u8(..4) > 0)
        .then(|| (random.usize(..index), random.usize(..IMPORTS.len())))
}

/// The import statement and the expression that give a part's number.
fn reach(parts: &[Part], index: usize, way: usize) -> (String, String) {
    let (import, prefix) = IMPORTS[way];
    let fill = |text: &str| {
        text.replace("MODULE", &format!("m{}", index / PARTS_PER_MODULE))
            .replace("NAME", &format!("p{index}"))
    };
    let usage = parts[index]
        .form
        .usage
        .replacen("NAME", &format!("{prefix}NAME"), 1);
    (fill(import), fill(&usage))
}

fn write_source(project: &Sandbox, parts: &[Part]) {
    for (module, of_module) in parts.chunks(PARTS_PER_MODULE).enumerate() {
        let mut text = String::from("import functools, pathlib\n");
        for (offset, part) in of_module.iter().enumerate() {
            let name = format!("p{}", module * PARTS_PER_MODULE + offset);
            let input = match part.input {
                None => "0".into(),
                Some((other, _)) if other / PARTS_PER_MODULE == module => reach(parts, other, 0).1,
                Some((other, way)) => {
                    let (import, usage) = reach(parts, other, way);
                    text += &format!("{import}\n");
                    usage
                }
            };
            let definition = part
                .form
                .definition
                .replace("NAME", &name)
                .replace("INPUT", &input);
            text += &definition
                .replace("KNOB", &part.knob.to_string())
                .replace("DEFAULT", &part.default.to_string());
            text += "\n";
            if definition.contains("data/") {
                project.write(format!("data/{name}.dat"), part.knob.to_string());
            }
        }
        project.write(format!("shop/m{module}.py"), text);
    }
}

/// Writes a test for each part, which expects the number that it gives now.
fn write_tests(project: &Sandbox, parts: &[Part]) {
    let reached: Vec<(String, String)> = (0..PARTS)
        .map(|index| reach(parts, index, index % IMPORTS.len()))
        .collect();
    let script: String = reached
        .iter()
        .map(|(import, usage)| format!("{import}\nprint({usage})\n"))
        .collect();
    std::fs::write(project.outside("numbers.txt"), script).unwrap();
    let numbers = project.shell("python - < ../numbers.txt");
    // The last parts are tested first, so that they fill the caches of the earlier ones.
    for (index, ((import, usage), number)) in reached.iter().zip(numbers.lines()).enumerate() {
        let test = format!("{import}\ndef test_it():\n    assert {usage} == {number}\n");
        project.write(format!("tests/test_{:02}.py", PARTS - index), test);
    }
}

/// A test file that replaces a part as it loads, for all who come to it later.
fn meddling_test(index: usize) -> String {
    let module = format!("shop.m{}", index / PARTS_PER_MODULE);
    format!("import {module}\n{module}.p{index} = 0\ndef test_it(): pass\n")
}

#[test]
fn no_test_that_breaks_is_left_out() {
    let seeds = std::env::var("GATEWRIGHT_TEST_SEEDS").map_or(3, |count| count.parse().unwrap());
    let (mut broken, mut left_out) = (0, 0);
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut project = shop::empty();
        // Two edits in one second can leave a file's size and time the same.
        project.set("PYTHONDONTWRITEBYTECODE", "1");
        project.write("shop/__init__.py", "");
        let mut parts = Vec::new();
        for index in 0..PARTS {
            let form = &FORMS[random.usize(..FORMS.len())];
            parts.push(Part {
                form,
                knob: 1,
                default: 1,
                input: random_input(&mut random, index),
            });
        }
        write_source(&project, &parts);
        for edit in 0..EDITS {
            // After the first time, this brings the map up to date with the last edit.
            write_tests(&project, &parts);
            project.commit();
            assert_eq!(
                record(&project, &[]).json()["failed"],
                serde_json::json!([])
            );

            let index = random.usize(..PARTS);
            let other_test = format!("tests/test_{:02}_other.py", PARTS - index);
            match random.u8(..6) {
                0 => parts[index].default += 1,
                1 => parts[index].input = random_input(&mut random, index),
                2 => project.write(&other_test, meddling_test(index)),
                _ => parts[index].knob += 1,
            }
            write_source(&project, &parts);
            let targets = targets(&project, &[]);
            for test in failing_tests(&project) {
                let diff = project.git(&["diff"]);
                assert!(
                    holds(&targets, &test),
                    "seed {seed}, edit {edit}: {test} is not in {targets:?}\n{diff}"
                );
                broken += 1;
            }
            left_out += (1..=PARTS)
                .filter(|test| !holds(&targets, &format!("tests/test_{test:02}.py")))
                .count();
            let _ = std::fs::remove_file(project.path(&other_test));
            // This gives the next commit something to hold, even after an edit that changed nothing.
            project.write("README.md", edit.to_string());
        }
    }
    assert!(
        broken > 0 && left_out > broken,
        "{broken} tests broke, and {left_out} were left out"
    );
}
