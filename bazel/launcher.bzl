"""Writes the script that starts a program among a target's runfiles."""

def launcher(ctx, program, arguments, runfiles, output_in_workspace = None):
    """Gives the provider of a target that runs `program`, and nothing else.

    The runfiles stand for the whole project: the program looks for no checkout above them.

    Args:
        ctx: The rule's context.
        program: The file to run.
        arguments: Its arguments. No shell interprets them.
        runfiles: All that it may read.
        output_in_workspace: A path in the user's checkout, which `bazel run` then passes as `--output`.

    Returns:
        The `DefaultInfo`.
    """
    is_windows = program.extension == "exe"
    write_lines = _batch_lines if is_windows else _shell_lines
    script = ctx.actions.declare_file(ctx.label.name + (".bat" if is_windows else ".sh"))
    lines = write_lines(program.short_path, arguments, output_in_workspace)
    ctx.actions.write(script, "\n".join(lines) + "\n", is_executable = True)
    return DefaultInfo(executable = script, runfiles = runfiles.merge(ctx.runfiles([program])))

def _shell_lines(program, arguments, output):
    words = [_shell_word(word) for word in ["./" + program] + arguments]
    if output:
        words.append('--output="$BUILD_WORKSPACE_DIRECTORY"/' + _shell_word(output))
    return [
        "#!/bin/sh",
        "unset BUILD_WORKING_DIRECTORY",
        'GIT_CEILING_DIRECTORIES=$(cd -P .. && pwd) exec %s "$@"' % " ".join(words),
    ]

def _shell_word(text):
    return "'%s'" % text.replace("'", "'\\''")

def _batch_lines(program, arguments, output):
    words = [_batch_word(word) for word in [program.replace("/", "\\")] + arguments]
    if output:
        words.append('"--output=%%BUILD_WORKSPACE_DIRECTORY%%/%s"' % output.replace("%", "%%"))
    return [
        "@echo off",
        "set BUILD_WORKING_DIRECTORY=",
        'for %%F in (..) do set "GIT_CEILING_DIRECTORIES=%%~fF"',
        " ".join(words) + " %*",
    ]

def _batch_word(text):
    return '"%s"' % text.replace("%", "%%").replace('"', '""')
