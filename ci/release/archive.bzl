"""The release archive. Its programs are optimised whatever the command line says."""

# As in the release profile of Cargo.toml.
_OPTIMISED = {
    "//command_line_option:compilation_mode": "opt",
    "@rules_rust//rust/settings:codegen_units": 1,
    "@rules_rust//rust/settings:lto": "fat",
}

_optimised = transition(
    implementation = lambda _settings, _attr: _OPTIMISED,
    inputs = [],
    outputs = _OPTIMISED.keys(),
)

def _release_archive_impl(ctx):
    # A folder, because the files are named after the version and the platform.
    folder = ctx.actions.declare_directory(ctx.label.name)
    inputs = [ctx.file.licence, ctx.info_file] + [it[DefaultInfo].files_to_run.executable for it in ctx.attr.programs]
    ctx.actions.run(
        executable = ctx.executable.packer,
        arguments = [folder.path] + [it.path for it in inputs],
        inputs = inputs,
        outputs = [folder],
        mnemonic = "PackRelease",
    )
    return [DefaultInfo(files = depset([folder]))]

release_archive = rule(
    implementation = _release_archive_impl,
    attrs = {
        "licence": attr.label(allow_single_file = True),
        # Packing runs the programs, so each platform builds its own archive.
        "packer": attr.label(executable = True, cfg = "target"),
        "programs": attr.label_list(cfg = _optimised),
    },
)
