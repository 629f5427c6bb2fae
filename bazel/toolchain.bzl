"""The six programs for one platform, and the rule that lets `bazel run` start one of them."""

load("@platforms//host:constraints.bzl", "HOST_CONSTRAINTS")

TOOLCHAIN_TYPE = Label("//bazel:toolchain_type")

# As labels, these also work in the BUILD file of a module that does not depend on `platforms`.
THIS_MACHINE = [Label(constraint) for constraint in HOST_CONSTRAINTS]

def _gatewright_toolchain_impl(ctx):
    programs = {file.basename.removesuffix(".exe"): file for file in ctx.files.programs}
    return [platform_common.ToolchainInfo(programs = programs)]

gatewright_toolchain = rule(
    doc = "Gives each program's file by its name. A program needs no other file.",
    implementation = _gatewright_toolchain_impl,
    attrs = {"programs": attr.label_list(allow_files = True, mandatory = True)},
)

def _program_impl(ctx):
    program = ctx.toolchains[TOOLCHAIN_TYPE].programs[ctx.label.name]

    # Windows runs a file only if it keeps its ending.
    link = ctx.actions.declare_file("%s.bin/%s" % (ctx.label.name, program.basename))
    ctx.actions.symlink(output = link, target_file = program, is_executable = True)
    return [DefaultInfo(executable = link, runfiles = ctx.runfiles([program]))]

_program = rule(implementation = _program_impl, executable = True, toolchains = [TOOLCHAIN_TYPE])

def gatewright_program(name, **kwargs):
    """A target for `bazel run`, which starts it on your own machine wherever the build executes.

    Args:
        name: The program.
        **kwargs: Passed to the rule.
    """
    _program(name = name, exec_compatible_with = THIS_MACHINE, **kwargs)
