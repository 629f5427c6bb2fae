//! The rules of `check`. The table in `docs/ci-lanes.md` is generated from this file.

gw_findings::declare_rules! {
    GATE_MISSES_JOB {
        severity: Error,
        reason: "No gate needs a job directly, and its failure leaves the gate green. \
            This is an error if that failure also skips a lane, and otherwise a warning.",
        fix: "Add the job to the gate's `needs`.",
    }
    GATE_CAN_SKIP {
        severity: Error,
        reason: "A failure or a cancellation skips the gate, which GitHub counts as passing. \
            This is a warning if only cancelling the whole run does so.",
        fix: "Give the gate `if: always()`.",
    }
    GATE_CANNOT_FAIL {
        severity: Error,
        reason: "No result makes the gate fail. Its check may be missing, may never run, or may \
            lose its status to `continue-on-error`, `|| true`, or `| tee` with no pipefail.",
        fix: "Let one step run after a failure, and end with the status of its check.",
    }
    GATE_PASSES_FAILURE {
        severity: Error,
        reason: "The gate runs and is green, although a job that it needs failed or was \
            cancelled, or a filter step or job with `continue-on-error` failed and so skipped a lane.",
        fix: "Fail unless each result is `success` or an intended `skipped`, as `ci-lanes gate` does.",
    }
    GATE_UNVERIFIED {
        severity: Warning,
        reason: "Whether the gate fails depends on something that cannot be evaluated, such as \
            another program or a merge queue, or it is off for some pull requests. \
            With `--require-proof` this is an error.",
        fix: "Judge the results with `ci-lanes gate`.",
    }
    NOTHING_TO_PROVE {
        severity: Error,
        reason: "`--require-proof` is given, and none of the workflows has a gate.",
        fix: "Add a gate, or name your required job with `--gate`.",
    }
    GATE_BEHIND_PATHS {
        severity: Warning,
        reason: "`paths` or `paths-ignore` can keep a workflow with a gate from starting for a \
            pull request. A required check then stays pending.",
        fix: "Start the workflow for every pull request, and filter in a job.",
    }
    ALWAYS_TRUE_CONDITION {
        severity: Warning,
        reason: "An `if` tests a string that is never empty: a filter's output on its own, or \
            `${{ }}` with text beside it.",
        fix: "Compare the output with `'true'`, and put the whole condition inside the braces.",
    }
    PROSE_WIDENS {
        severity: Error,
        reason: "A code lane runs only for prose, or when none of its groups matches. \
            The prose signal may only take code lanes away.",
        fix: "Write the lane's condition as `(GROUP == 'true') && prose_only != 'true'`.",
    }
    PROSE_PHANTOM_GROUP {
        severity: Error,
        reason: "The filter job declares the prose signal among its outputs, so tools that read \
            them take it for a group.",
        fix: "Move the signal to a job of its own.",
    }
    DOCS_LANE_NOT_FORCED {
        severity: Error,
        reason: "A prose-only change leaves the docs lane skipped, so nothing checks it.",
        fix: "Make the docs lane need the signal's job and no code lane, and run when the signal \
            is `'true'`.",
    }
    OUTPUT_WITHOUT_NEEDS {
        severity: Error,
        reason: "An expression reads from a job that its own job does not need, which is always \
            empty.",
        fix: "Add that job to `needs`.",
    }
    UNKNOWN_OUTPUT {
        severity: Error,
        reason: "An expression reads an output that nothing writes, which is always empty. \
            The job does not declare it, the step or the group does not exist, or \
            `ci-lanes select` lacks `--github`.",
        fix: "Correct the name, or make the job or step write that output.",
    }
    UNKNOWN_JOB {
        severity: Error,
        reason: "An expression or a `needs` entry names a job that does not exist.",
        fix: "Correct the name.",
    }
    NEEDS_CYCLE {
        severity: Error,
        reason: "Jobs need each other in a circle, so GitHub refuses the workflow.",
        fix: "Remove one of those `needs` entries.",
    }
    WORKFLOW_UNREAD {
        severity: Error,
        reason: "One of several files is malformed or past a limit, so it is not checked. This is \
            a warning if it has no jobs, or if only its routing is too large to work out.",
        fix: "Correct, split or delete the file.",
    }
    NEGATION_ADDS {
        severity: Warning,
        reason: "A `!pattern` stands beside others under the default quantifier, where it adds \
            files and takes none away.",
        fix: "Set `predicate-quantifier: some-with-excludes`.",
    }
    DEAD_PATTERN {
        severity: Warning,
        reason: "A filter has an unclosed brace, a backward range or a misspelt change type, \
            which never match.",
        fix: "Correct it, then see which groups a change matches with `ci-lanes select`.",
    }
    LANE_NEVER_RUNS {
        severity: Warning,
        reason: "A condition on groups is never true, as with `== true` for `== 'true'`.",
        fix: "Correct the condition. An output is text, so compare it with `'true'`.",
    }
    UNROUTED_PATH {
        severity: Warning,
        reason: "A tracked source, build or lock file selects no test lane, so a change to it runs \
            no tests.",
        fix: "Add it to a group, or filter with `ci-lanes select`.",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_rule_table_is_current() {
        let table = gw_findings::docs::markdown_table(super::RULES);
        gw_testkit::assert_generated("docs/ci-lanes.md", &table);
    }
}
