"""Macros that keep each BUILD.bazel short. Outside crates come from the Cargo.toml beside it."""

load("@crates//:defs.bzl", "all_crate_deps")
load("@rules_rust//rust:defs.bzl", "rust_binary", "rust_library", "rust_test")

PROGRAMS = [
    "//tools/ci-lanes",
    "//tools/coverage-diff",
    "//tools/dispatch",
    "//tools/prose-scan",
    "//tools/review-gate",
    "//tools/scenario-contract",
]

# What `gw_testkit::offer_packages` makes its wheel from.
WHEEL_INPUTS = PROGRAMS + [
    "//:LICENSE",
    "//:README.md",
    "//:pyproject.toml",
    "//ci/release:gw-release",
]

_PYTHON = "@rules_python//python:current_py_toolchain"
_TESTKIT = "//scenarios/testkit"
_WHEELS = "//third_party/python:wheels"

def _version():
    return native.module_version() or "0.0.0"

def _test(data, with_python = False, **kwargs):
    """A `rust_test` that can be given the pinned Python, which `gw_testkit::python` finds."""
    if not with_python:
        rust_test(data = data, **kwargs)
        return
    rust_test(
        data = data + [_PYTHON, _WHEELS],
        env = {
            "GATEWRIGHT_TEST_PYTHON": "$(PYTHON3_ROOTPATH)",
            "GATEWRIGHT_TEST_WHEELS": "$(rootpaths %s)" % _WHEELS,
        },
        toolchains = [_PYTHON],
        **kwargs
    )

def gw_sources(name):
    """A crate's manifest and sources, for `//ci/layers` to read. `gw_library` calls this itself.

    Args:
        name: The target's name, which `//ci/layers` expects to be `sources`.
    """
    native.filegroup(
        name = name,
        srcs = ["Cargo.toml"] + native.glob(["src/**/*.rs", "python/**/*.py"], allow_empty = True),
        visibility = ["//ci/layers:__pkg__"],
    )

def gw_library(name, deps = [], test_data = [], crate_name = None, compile_data = [], has_unit_tests = True, with_python = False):
    """A library with its unit tests, and its integration tests if it has a `tests/suite/main.rs`.

    Args:
        name: The target's name.
        deps: Libraries of this repository.
        test_data: Files and programs that the tests use.
        crate_name: Defaults to `gw_` and the name, as in Cargo.toml.
        compile_data: Files that the sources include.
        has_unit_tests: Whether `src` holds a `#[test]`. A macro cannot read files, so `ci/lint.sh` checks this.
        with_python: Whether the integration tests run Python.
    """
    gw_sources(name = "sources")
    rust_library(
        name = name,
        srcs = native.glob(["src/**/*.rs"], exclude = ["src/main.rs"]),
        compile_data = compile_data,
        crate_name = crate_name or "gw_" + name.replace("-", "_"),
        proc_macro_deps = all_crate_deps(proc_macro = True),
        version = _version(),
        visibility = ["//:__subpackages__"],
        deps = deps + all_crate_deps(normal = True),
    )
    if has_unit_tests:
        rust_test(
            name = "unit_test",
            size = "small",
            crate = name,
            data = test_data,
            deps = [_TESTKIT] + all_crate_deps(normal_dev = True),
        )
    integration = native.glob(["tests/suite/**/*.rs"], allow_empty = True)
    if integration:
        _test(
            name = "integration_test",
            srcs = integration,
            crate_root = "tests/suite/main.rs",
            data = test_data,
            timeout = "moderate",
            with_python = with_python,
            deps = [name, _TESTKIT] + deps + all_crate_deps(normal = True, normal_dev = True),
        )

def gw_tool(name, deps = [], test_data = [], compile_data = [], has_unit_tests = True):
    """A program: a library, and the few lines of `src/main.rs` over it.

    Args:
        name: The program's name.
        deps: Libraries of this repository, besides `//tools/lib/cli`.
        test_data: Files that the tests use. The program is always among them.
        compile_data: Files that the sources include.
        has_unit_tests: As for `gw_library`.
    """
    gw_library(
        name = "lib",
        compile_data = compile_data,
        crate_name = name.replace("-", "_"),
        has_unit_tests = has_unit_tests,
        test_data = [name] + test_data,
        deps = ["//tools/lib/cli"] + deps,
    )
    rust_binary(
        name = name,
        srcs = ["src/main.rs"],
        visibility = ["//visibility:public"],
        deps = [":lib", "//tools/lib/cli"],
    )

def gw_scenarios(name, **kwargs):
    """One pass of the cucumber runner.

    Args:
        name: The pass.
        **kwargs: Passed to `rust_test`.
    """
    rust_test(
        name = name,
        srcs = native.glob(["runner/**/*.rs"]),
        crate_root = "runner/main.rs",
        data = [":suite", "//testdata:dispatch", "//testdata:review-gate"] + PROGRAMS,
        env = {"SCENARIO_PASS": name},
        use_libtest_harness = False,
        version = _version(),
        deps = [_TESTKIT] + all_crate_deps(normal_dev = True),
        **kwargs
    )

def gw_wiring_test(name, data, **kwargs):
    """A test in Rust of what the rules in `//bazel` cannot say about a workflow.

    Args:
        name: The target's name.
        data: The workflows and the files that they read.
        **kwargs: Passed to `rust_test`.
    """
    rust_test(
        name = name,
        data = data + ["//tools/ci-lanes"],
        deps = [_TESTKIT] + all_crate_deps(normal_dev = True),
        **kwargs
    )

def gw_snapshots(name, data):
    """The test that compares what every program prints with stored snapshots.

    Args:
        name: The target's name.
        data: The snapshots, and the files that the programs run on.
    """
    rust_test(
        name = name,
        srcs = native.glob(["tests/**/*.rs"]),
        crate_root = "tests/suite/main.rs",
        data = data + PROGRAMS,
        # Without a root, insta would ask Cargo for one. Runfiles are read-only, so it must not write either.
        env = {"INSTA_UPDATE": "no", "INSTA_WORKSPACE_ROOT": "."},
        deps = [_TESTKIT] + all_crate_deps(normal_dev = True),
    )

def gw_pytest_test(name, data):
    """The tests in `tests/pytest`, which drive the programs with the real pytest or behave.

    Args:
        name: The target's name.
        data: The programs that the tests run, and the files that they read.
    """
    _test(
        name = name,
        srcs = native.glob(["tests/pytest/**/*.rs"]),
        crate_root = "tests/pytest/main.rs",
        data = data + ["tests/pytest/requirements.txt"],
        timeout = "long",
        with_python = True,
        deps = [_TESTKIT] + all_crate_deps(normal = True, normal_dev = True),
    )
