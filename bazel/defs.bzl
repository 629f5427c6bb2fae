"""The tests that Gatewright gives to any Bazel repository. `docs/bazel-rules.md` is their manual."""

load(":launcher.bzl", "launcher")
load(":toolchain.bzl", "THIS_MACHINE", "TOOLCHAIN_TYPE")

_DATA = {
    "data": attr.label_list(
        doc = "Every other file that the program must read, such as `.gatewright.yml` or a file of filters.",
        allow_files = True,
    ),
    "data_at": attr.string_keyed_label_dict(
        doc = "Such files by the path under which the others name them, if that is not their own.",
        allow_files = True,
    ),
}

# A test then gets the programs for the platform on which it executes, which need not be the target's.
_FOR_THE_TEST = {"test": exec_group(toolchains = [TOOLCHAIN_TYPE])}

def _program_for_test(ctx, name):
    return ctx.exec_groups["test"].toolchains[TOOLCHAIN_TYPE].programs[name]

def _runfiles(ctx, files):
    placed = {}
    for path, target in ctx.attr.data_at.items():
        sources = target[DefaultInfo].files.to_list()
        if len(sources) != 1:
            fail("%s has %d files; give `data_at` one file for %s" % (target.label, len(sources), path))
        placed[path] = sources[0]
    return ctx.runfiles(files + ctx.files.data, symlinks = placed)

def _path(file):
    """The `./` keeps a name that starts with a dash from being an option."""
    return "./" + file.short_path if file.short_path.startswith("-") else file.short_path

def _require_files(ctx, attribute):
    files = getattr(ctx.files, attribute)
    if not files:
        fail("`%s` has no file, so this test would check nothing; correct its glob" % attribute)
    return files

def _workflow_test_impl(ctx):
    workflows = _require_files(ctx, "workflows")
    arguments = ["check", "--require-proof"] + [_path(file) for file in workflows]
    return [launcher(ctx, _program_for_test(ctx, "ci-lanes"), arguments, _runfiles(ctx, workflows))]

workflow_test = rule(
    doc = "Passes if the workflows pass `ci-lanes check --require-proof`.",
    implementation = _workflow_test_impl,
    attrs = _DATA | {"workflows": attr.label_list(allow_files = [".yml", ".yaml"], mandatory = True)},
    exec_groups = _FOR_THE_TEST,
    test = True,
)

_GOLDEN = _DATA | {
    "cases": attr.label(allow_single_file = True, mandatory = True),
    "registry": attr.label(allow_single_file = True),
    "workflow": attr.label(allow_single_file = True, mandatory = True),
}

def _golden_arguments(ctx):
    arguments = ["golden", _path(ctx.file.cases), "--workflow=" + ctx.file.workflow.short_path]
    return arguments + ["--registry=" + file.short_path for file in ctx.files.registry]

def _golden_runfiles(ctx):
    return _runfiles(ctx, ctx.files.cases + ctx.files.workflow + ctx.files.registry)

def _lanes_golden_test_impl(ctx):
    return [launcher(ctx, _program_for_test(ctx, "ci-lanes"), _golden_arguments(ctx), _golden_runfiles(ctx))]

_lanes_golden_test = rule(
    implementation = _lanes_golden_test_impl,
    attrs = _GOLDEN,
    exec_groups = _FOR_THE_TEST,
    test = True,
)

def _lanes_golden_update_impl(ctx):
    cases = ctx.file.cases
    if not cases.is_source or cases.owner.repo_name:
        fail("%s cannot be rewritten; make `cases` a source file of this repository" % cases.owner)
    program = ctx.toolchains[TOOLCHAIN_TYPE].programs["ci-lanes"]
    arguments = _golden_arguments(ctx) + ["--update"]
    return [launcher(ctx, program, arguments, _golden_runfiles(ctx), output_in_workspace = cases.short_path)]

_lanes_golden_update = rule(
    implementation = _lanes_golden_update_impl,
    attrs = _GOLDEN,
    executable = True,
    toolchains = [TOOLCHAIN_TYPE],
)

def lanes_golden_test(name, workflow, cases, registry = None, data = [], data_at = {}, **kwargs):
    """Passes if each case runs the jobs and modules that it lists. `bazel run NAME.update` rewrites the cases.

    Args:
        name: The test's name.
        workflow: The workflow whose wiring is pinned.
        cases: The file of cases, as `ci-lanes golden` reads it.
        registry: The module registry, if the workflow's own `ci-lanes select` names none.
        data: Every other file that the workflow or the program reads.
        data_at: Such files by the path under which the workflow names them, if that is not their own.
        **kwargs: Passed to the test, such as `size` and `tags`.
    """
    inputs = dict(workflow = workflow, cases = cases, registry = registry, data = data, data_at = data_at)
    _lanes_golden_test(name = name, **(inputs | kwargs))
    _lanes_golden_update(
        name = name + ".update",
        # `bazel run` starts it on the user's machine, wherever the tests execute.
        exec_compatible_with = THIS_MACHINE,
        tags = ["manual"],
        testonly = True,
        **inputs
    )

def _top_folders(files):
    """The runners load by folder. In the runfiles, a folder holds only what was declared."""
    folders = {file.short_path.rpartition("/")[0] or ".": None for file in files}
    if "." in folders:
        return ["."]

    def is_inside_another(folder):
        parts = folder.split("/")
        return any(["/".join(parts[:length]) in folders for length in range(1, len(parts))])

    return [folder for folder in folders if not is_inside_another(folder)]

def _scenario_contract_test_impl(ctx):
    features, steps = _require_files(ctx, "feature_files"), _require_files(ctx, "steps")
    arguments = ["check"]
    arguments += ["--features=" + folder for folder in _top_folders(features)]
    arguments += ["--steps=" + folder for folder in _top_folders(steps)]
    if ctx.attr.runner:
        arguments.append("--runner=" + ctx.attr.runner)
    return [launcher(ctx, _program_for_test(ctx, "scenario-contract"), arguments, _runfiles(ctx, features + steps))]

scenario_contract_test = rule(
    doc = "Passes if the features and steps pass `scenario-contract check`.",
    implementation = _scenario_contract_test_impl,
    attrs = _DATA | {
        # Bazel has an attribute `features` on every rule.
        "feature_files": attr.label_list(allow_files = [".feature"], mandatory = True),
        "runner": attr.string(doc = "As `--runner`. By default, the step files tell."),
        "steps": attr.label_list(allow_files = True, mandatory = True),
    },
    exec_groups = _FOR_THE_TEST,
    test = True,
)
