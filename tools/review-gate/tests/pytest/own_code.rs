//! Each side runs the code of its own checkout, however the project is installed.

use gw_testkit::Sandbox;

use crate::environment::ENVIRONMENT;
use crate::shop::*;

const PYPROJECT: &str = "[project]\nname = 'shop'\nversion = '1'\n";

/// A project whose package lies in `folder`, installed into its own `.venv` by the real pip.
fn installed(folder: &str, settings: &str, pip_flags: &str) -> Sandbox {
    let mut project = empty();
    project.set("OUTER", &*ENVIRONMENT);
    project.write("pyproject.toml", format!("{PYPROJECT}{settings}"));
    project.write(format!("{folder}/__init__.py"), "");
    project.write(format!("{folder}/price.py"), "RATE = 1\n");
    let in_a_child = "import subprocess, sys\ndef test_child():\n    \
                      subprocess.check_call([sys.executable, '-c', 'import shop.price as p; assert p.RATE == 1'])\n";
    project.write(TEST, format!("{READS_RATE}{in_a_child}"));
    project.commit();
    // The project's environment borrows pytest and setuptools, so nothing is downloaded.
    project.shell(&format!(
        "python -m venv --without-pip .venv
         echo \"$OUTER\"/lib/*/site-packages >\"$(echo .venv/lib/*/site-packages)/outer.pth\"
         .venv/bin/python -m pip install -q --no-index --no-build-isolation {pip_flags} ."
    ));
    project
}

const BOTH_BROKEN: &str = "new_failures new=test_rate,test_child";

#[test]
fn an_editable_install_does_not_lend_the_heads_code_to_the_base() {
    // setuptools installs the first through `sys.path`, and the second through an import hook.
    let renamed = "[tool.setuptools]\npackages = ['shop']\npackage-dir = {shop = 'code'}\n";
    for (folder, settings) in [("src/shop", ""), ("code", renamed)] {
        assert_after(
            &installed(folder, settings, "-e"),
            &format!("{folder}/price.py"),
            BREAK,
            BOTH_BROKEN,
        );
    }
}

#[test]
fn an_installed_copy_does_not_stand_in_for_either_side() {
    let in_lib = "[tool.setuptools.packages.find]\nwhere = ['lib']\n";
    for (folder, settings) in [("src/shop", ""), ("lib/shop", in_lib)] {
        let project = installed(folder, settings, "");
        let source = format!("{folder}/price.py");
        assert_after(&project, &source, HARMLESS, "no_new_failures").says("pip install -e .");
        assert_after(&project, &source, BREAK, BOTH_BROKEN);
    }
}

#[test]
fn a_copy_that_cannot_be_swapped_is_no_verdict() {
    let renamed = "[tool.setuptools]\npackages = ['shop']\npackage-dir = {shop = 'code'}\n";
    assert_after(
        &installed("code", renamed, ""),
        "code/price.py",
        BREAK,
        "incomplete",
    )
    .says("not this checkout's code");
}

#[test]
fn an_editable_install_of_another_worktree_does_not_stand_in() {
    let mut project = installed("src/shop", "", "-e");
    project.set("VIRTUAL_ENV", project.path(".venv"));
    project.git(&["worktree", "add", "-q", "-b", "feature", "../feature"]);
    project.write("../feature/src/shop/price.py", BREAK);
    assert_eq!(summary(&run(&project, &["-C", "../feature"])), BOTH_BROKEN);
}

#[test]
fn a_folder_that_is_named_like_an_installed_package_does_not_replace_it() {
    let project = shop(&[
        ("service/pyproject.toml", PYPROJECT),
        (
            "service/execnet/__init__.py",
            "raise SystemExit('the wrong one')",
        ),
        (
            TEST,
            "import execnet\ndef test_it(): assert execnet.Group\n",
        ),
    ]);
    assert_after(&project, SOURCE, HARMLESS, "no_new_failures");
}

#[test]
fn a_named_head_has_the_ignored_files_and_not_the_untracked_ones() {
    let project = shop(&[
        ("shop/__init__.py", "from shop import _version"),
        (".gitignore", "__pycache__/\n_version.py"),
    ]);
    project.write("shop/_version.py", "");
    project.write("shop/tariff.py", "RATE = 1\n");
    project.write(SOURCE, "from shop.tariff import RATE\n");
    project.git(&["commit", "-qam", "Forget the new file"]);
    let flags = ["--base=HEAD~", "--head=HEAD"];
    assert_eq!(
        summary(&run(&project, &flags)),
        "new_failures new=tests.test_price removed=test_rate"
    );
    project.commit();
    project.write("notes.txt", "");
    assert_eq!(summary(&run(&project, &flags)), "no_new_failures");
}
