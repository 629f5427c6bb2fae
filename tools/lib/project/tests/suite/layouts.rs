//! The roles of files in the layouts that Python projects use.

use gw_changes::{Head, Repo};
use gw_project::{Project, RepoPath, Role};
use gw_testkit::Sandbox;

use crate::{A_TEST, assert_roles, tree};

#[test]
fn a_flat_layout() {
    let expected = "
        source        shop/__init__.py
        source        shop/prompts/system.md
        source        shop/setup.py
        source        billing.py
        test          tests/test_cart.py
        test_support  tests/data/expected.md
        test_support  conftest.py
        document      README.md
        document      docs/images/flow.svg
        other         docs/conf.py
        other         docs/publish.sh
        other         scripts/release.py
        other         examples/app/__init__.py
        other         config/app.yaml
        build_input   setup.py
        build_input   uv.lock
        build_input   docs/Makefile
        build_input   docs/Requirements-dev.TXT
        ci            .github/workflows/ci.yml";
    assert_roles(&tree(&[]), expected);
}

#[test]
fn tests_inside_a_package_are_told_from_modules_that_are_named_like_them() {
    let files = [
        ("src/shop/test_inline.py", A_TEST),
        (
            "src/shop/speed_test.py",
            "def megabits(size):\n    return size\n",
        ),
        ("src/shop/db/test/test_pool.py", A_TEST),
    ];
    let expected = "
        source        src/shop/__init__.py
        source        src/README.md
        test          src/shop/tests/test_cart.py
        test_support  src/shop/tests/helpers.py
        test          src/shop/test_inline.py
        source        src/shop/speed_test.py
        source        src/shop/test/__init__.py
        source        src/shop/test/client.py
        source        src/shop/testing/fixtures.py
        test_support  src/shop/db/test/__init__.py
        test          src/shop/web/cart.spec.ts";
    assert_roles(&tree(&files), expected);
}

#[test]
fn a_package_outranks_the_name_of_its_folder() {
    let expected = "
        source        tools/__init__.py
        source        features/__init__.py
        source        features/scaling.py
        test_support  testing/helpers.py";
    assert_roles(&tree(&[]), expected);
}

#[test]
fn a_namespace_package_is_found_by_its_modules() {
    let expected = "
        source    acme/billing/invoice.py
        source    acme/billing/templates/reminder.md
        source    acme/billing/rates.json
        document  acme/billing/README.md
        document  notes/plan.md";
    assert_roles(&tree(&[]), expected);
}

#[test]
fn each_build_backend_can_declare_the_source() {
    let declarations = [
        ("pyproject.toml", "[project]\nname = 'bin'"),
        (
            "pyproject.toml",
            "[tool.setuptools.packages.find]\nwhere = ['bin']",
        ),
        (
            "pyproject.toml",
            "[tool.setuptools.packages.find]\ninclude = ['bin*']",
        ),
        (
            "pyproject.toml",
            "[tool.setuptools]\npackage-dir = {'' = 'bin'}",
        ),
        (
            "pyproject.toml",
            "[tool.poetry]\npackages = [{include = 'acme', from = 'bin'}]",
        ),
        (
            "pyproject.toml",
            "[tool.hatch.build.targets.wheel]\npackages = ['bin/acme']",
        ),
        ("setup.cfg", "[options]\npackage_dir =\n    = bin"),
        (".coveragerc", "[run]\nsource_pkgs = bin.acme"),
    ];
    assert_roles(&tree(&[]), "other bin/acme/run.py");
    for declaration in declarations {
        assert_roles(
            &tree(&[declaration]),
            "source bin/acme/run.py\n source bin/acme/help.md",
        );
    }
}

#[test]
fn each_of_several_packages_has_its_own_settings() {
    let files = [
        (
            "libs/a/pyproject.toml",
            "[tool.pytest]\npython_files = ['check_*.py']",
        ),
        ("libs/a/checks/check_a.py", A_TEST),
        ("libs/b/pyproject.toml", "[project]\nname = 'acme-b'"),
        ("libs/b/checks/check_b.py", A_TEST),
    ];
    let expected = "
        test          libs/a/checks/check_a.py
        source        libs/b/checks/check_b.py
        source        libs/a/src/acme/a/core.py
        source        libs/b/acme_b/data.md
        test_support  libs/b/testing/helpers.py
        other         libs/b/scripts/release.py
        document      libs/b/CHANGELOG.md
        build_input   libs/b/setup.py";
    assert_roles(&tree(&files), expected);
}

#[test]
fn the_last_correction_that_matches_wins() {
    let config = "project:\n  source: [prompts/, '*.txt']\n  document: [prompts/README.md]\n";
    let expected = "
        source    prompts/en/system.md
        source    requirements.txt
        document  prompts/README.md";
    assert_roles(&tree(&[(".gatewright.yml", config)]), expected);
}

#[test]
fn a_commit_is_judged_by_its_own_files_and_settings() {
    let sandbox = Sandbox::repository();
    sandbox.write("shop/help.md", "");
    sandbox.write("README.md", "");
    let before = sandbox.commit();
    sandbox.write("shop/__init__.py", "");
    sandbox.write(
        "pytest.ini",
        "[pytest]\naddopts = --doctest-glob=README.md\n",
    );
    let after = sandbox.commit();
    sandbox.git(&["checkout", "-q", &before]);

    let repo = Repo::containing(&sandbox.path("")).unwrap();
    let mut project = Project::at(&repo, &Head::Commit(after)).unwrap();
    let paths = ["shop/help.md", "README.md"].map(RepoPath::new);
    assert_eq!(
        paths.map(|path| project.role(path)),
        [Role::Source, Role::Test]
    );
    project.switch_to(&repo, &before);
    assert_eq!(paths.map(|path| project.role(path)), [Role::Document; 2]);
}
