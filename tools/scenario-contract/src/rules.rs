//! The rules of `check`. The table in `docs/scenario-contract.md` is generated from this file.

gw_findings::declare_rules! {
    PARSE_ERROR {
        severity: Error,
        reason: "A line breaks Gherkin's grammar, in any of its languages, or the file is not \
            UTF-8.",
        fix: "Correct the file, because a runner refuses all of it.",
    }
    LOST_STEP {
        severity: Error,
        reason: "A first step is mistyped or misplaced, so Gherkin reads it as description and it \
            never runs.",
        fix: "Start it with a step's keyword, under a scenario or a background.",
    }
    LOST_SCENARIO {
        severity: Error,
        reason: "A heading is mistyped, so Gherkin reads it as description and what is under it \
            never runs.",
        fix: "Spell the heading's keyword exactly, and end it with a colon.",
    }
    NO_FEATURES {
        severity: Error,
        reason: "There is no feature file, so the suite would pass by running nothing.",
        fix: "Point `--features` at the folder of `.feature` files.",
    }
    NO_SCENARIOS {
        severity: Error,
        reason: "A feature has no scenario, so it would pass by running nothing.",
        fix: "Add a scenario, or remove the file.",
    }
    NO_STEPS {
        severity: Error,
        reason: "A scenario has no step, so it would pass by running nothing.",
        fix: "Add steps, or remove the scenario.",
    }
    NO_EXAMPLES {
        severity: Error,
        reason: "An outline has no row of examples, so it runs nothing, or runs once with its \
            placeholders unfilled.",
        fix: "Add `Examples:` with a header and at least one row.",
    }
    NO_GATING_SCENARIOS {
        severity: Error,
        reason: "Every scenario is a draft, manual or skipped, so the gating pass would pass by \
            running nothing.",
        fix: "Finish a draft and drop its `@wip`, or stop skipping a scenario.",
    }
    NO_STEP_DEFINITIONS {
        severity: Error,
        reason: "There is no step definition, so no step can run.",
        fix: "Check `--steps` and `--runner`.",
    }
    UNKNOWN_PLACEHOLDER {
        severity: Error,
        reason: "An outline's `<name>` is no column, so it stays as text and no value is tested. \
            This is a warning if every column is used, none resembles it, and no other table has it. Markup is left alone.",
        fix: "Correct the name, or add the column.",
    }
    UNBOUND_SCENARIO {
        severity: Error,
        reason: "No `scenarios()` or `@scenario` binds a feature or a scenario, so pytest never \
            runs it.",
        fix: "Bind it in a test module, or tag it `@manual`.",
    }
    BROKEN_BINDING {
        severity: Error,
        reason: "A `scenarios()` or `@scenario` names a path or a scenario that does not exist, or makes no test. \
            This is a warning where the path is computed.",
        fix: "Correct the path or the name.",
    }
    DUPLICATE_SCENARIO {
        severity: Error,
        reason: "Two scenarios of a feature have one name, and pytest-bdd runs only the last.",
        fix: "Rename one of them.",
    }
    UNBOUND_STEP {
        severity: Error,
        reason: "No definition that the runner loads matches a step. This is only information in \
            a scenario that does not gate, and a warning where the source does not settle it.",
        fix: "Write a definition, or reword the step to match one.",
    }
    AMBIGUOUS_STEP {
        severity: Error,
        reason: "Several definitions match a step, or the runner refuses to load one beside \
            another. This is only information in a scenario that does not gate, and a warning \
            for pytest-bdd, which picks one.",
        fix: "Narrow all the patterns but one.",
    }
    UNSUPPORTED_EXPRESSION {
        severity: Error,
        reason: "A definition's pattern is malformed or too slow to match. This is a warning for \
            a computed pattern, and only information for \
            a parameter type with no literal pattern, which matches any text.",
        fix: "A pattern must be valid, and made of string literals and named constants only.",
    }
    STEP_FILE_UNREADABLE {
        severity: Error,
        reason: "A source file that the runner loads cannot be read, or is not valid Python, JavaScript \
            or TypeScript.",
        fix: "Correct the file, or move it out of the folders of `--steps`.",
    }
    MISSING_NAME {
        severity: Error,
        reason: "A step file needs a module or a name that the suite's own files show to be missing. \
            This is a warning in a function that no step is known to call, and for a file that a build may make.",
        fix: "Correct the import or the name.",
    }
    WRONG_PARAMETERS {
        severity: Error,
        reason: "A function of behave or cucumber-js does not take the values that its step passes.",
        fix: "Give it one parameter for each field of the pattern. In cucumber-js, a table or doc string takes one more.",
    }
    DUPLICATE_PARAMETER_TYPE {
        severity: Error,
        reason: "Two parameter types have one name, so cucumber-js and Cucumber-JVM run nothing.",
        fix: "Rename or remove one of them.",
    }
    BAD_PROMISE_ID {
        severity: Error,
        reason: "The value of a `@promise:` tag is not an identifier.",
        fix: "Use letters, digits, `.`, `_` and `-`.",
    }
    BAD_WIP_OWNER {
        severity: Error,
        reason: "The value of a `@wip-owner:` tag is not an identifier.",
        fix: "Use letters, digits, `.`, `_` and `-`.",
    }
    BAD_WIP_SINCE {
        severity: Error,
        reason: "The value of a `@wip-since:` tag is not a real date.",
        fix: "Write it as YYYY-MM-DD.",
    }
    BAD_DEFECT {
        severity: Error,
        reason: "The value of a `@defect:` tag is not an issue's number.",
        fix: "Use the number alone, as in `@defect:42`.",
    }
    BAD_QA_REF {
        severity: Error,
        reason: "The value of a `@qa:` tag is not an identifier.",
        fix: "Use letters, digits, `.`, `_` and `-`.",
    }
    BAD_TAG_VALUE {
        severity: Error,
        reason: "A tag's value does not match the pattern that the config gives for its prefix.",
        fix: "Correct the value, or the pattern under `tags`.",
    }
    BAD_BARE_TAG {
        severity: Error,
        reason: "A tag with no prefix has a character that is outside the vocabulary.",
        fix: "Use letters, digits, `_` and `-`.",
    }
    UNKNOWN_PREFIXED_TAG {
        severity: Error,
        reason: "A tag's prefix is outside the vocabulary.",
        fix: "Correct it, or add it under `tags` in the config.",
    }
    WIP_MISSING_OWNER {
        severity: Error,
        reason: "A draft does not say who will finish it.",
        fix: "Add `@wip-owner:NAME`.",
    }
    WIP_MISSING_SINCE {
        severity: Error,
        reason: "A draft does not say when it was started.",
        fix: "Add `@wip-since:YYYY-MM-DD`.",
    }
    WIP_AND_MANUAL {
        severity: Error,
        reason: "A scenario has both `@wip` and `@manual`, so the wip pass would run it.",
        fix: "Drop one of the tags.",
    }
    DUPLICATE_PROMISE {
        severity: Error,
        reason: "A scenario has the same `@promise:` tag twice, inherited tags included.",
        fix: "Keep one.",
    }
    UNUSED_DEFINITION {
        severity: Warning,
        reason: "No step binds to a definition.",
        fix: "Remove the definition, or use it.",
    }
    STALE_WIP {
        severity: Warning,
        reason: "A draft is over 90 days old, or dated in the future. The config's \
            `stale_wip_days` sets the age.",
        fix: "Finish the draft, remove it, or correct its `@wip-since`.",
    }
    RUNNER_MISREADS {
        severity: Warning,
        reason: "The Gherkin is valid, but the Rust runner refuses or misreads it. A byte order \
            mark is an error for behave and pytest-bdd.",
        fix: "Write it in the form that the finding gives.",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_rule_table_is_current() {
        let table = gw_findings::docs::markdown_table(super::RULES);
        gw_testkit::assert_generated("docs/scenario-contract.md", &table);
    }
}
