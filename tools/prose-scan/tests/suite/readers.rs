//! Docstrings and documents that another file reads.

use gw_testkit::Sandbox;

const ACTIONS: &str = "'Module 1.'\ndef ship():\n    'Function 2.'\nclass Cart(Base):\n    'Class 3.'\n    def add(self):\n        'Method 4.'\nfrom .base import Base\n";

fn shop_with(path: &str, reader: &str) -> Sandbox {
    let project = Sandbox::repository();
    project.write("shop/__init__.py", "");
    project.write("shop/actions.py", ACTIONS);
    project.write(path, reader);
    project
}

fn reason(project: &Sandbox, base: &str) -> String {
    let run = project.run("prose-scan", &["--json", "--base", base]);
    run.json()["reason"].as_str().unwrap().to_owned()
}

#[test]
fn a_docstring_is_code_if_another_file_may_read_it() {
    let reads_variable = "def show(it): print(it.__doc__)\n";
    for (reader, read) in [
        (
            "from shop.actions import ship as go\nprint(go.__doc__)",
            "2",
        ),
        (
            "import inspect, shop.actions\ninspect.getdoc(shop.actions)",
            "1",
        ),
        (
            "from shop import actions\nf'{getattr(actions.Cart.add, \"__doc__\")}'",
            "4",
        ),
        (
            "import typer\nfrom .actions import ship\ntyper.run(ship)",
            "2",
        ),
        ("import pydantic\nclass Base(pydantic.BaseModel): pass", "3"),
        (&format!("{reads_variable}ship()"), "3"),
        (&format!("{reads_variable}MENU = [ship]"), "23"),
        (
            &format!("{reads_variable}for it in vars(actions).values(): show(it)"),
            "1234",
        ),
        ("print(__doc__, other.__doc__)\nMENU = [ship]", ""),
    ] {
        let project = shop_with("shop/menu.py", reader);
        let base = project.commit();
        let is_code = |digit: &char| {
            project.write("shop/actions.py", ACTIONS.replace(*digit, "9"));
            reason(&project, &base) == "runtime_docstring"
        };
        assert_eq!(
            String::from_iter("1234".chars().filter(is_code)),
            read,
            "{reader}"
        );
    }
}

#[test]
fn a_document_is_code_if_a_test_or_the_product_may_open_it() {
    for (path, reader, want) in [
        (
            "tests/test_a.py",
            "(ROOT / 'docs' / 'guide.md').read_text()",
            "runtime_doc",
        ),
        ("shop/help.py", "open(f'docs/{page}.md')", "runtime_doc"),
        ("tests/test_a.py", "ROOT.rglob('*.md')", "runtime_doc"),
        ("tests/test_a.py", "find_examples('docs')", "runtime_doc"),
        (
            "pytest.ini",
            "[pytest]\naddopts = --markdown-docs",
            "runtime_doc",
        ),
        (
            "tests/test_a.py",
            "'docs/guide.md'\nopen('other/guide.md'), 'https://a.example/docs/guide.md'",
            "docs_only",
        ),
        ("setup.py", "open('docs/guide.md')", "docs_only"),
    ] {
        let project = shop_with(path, reader);
        project.write("docs/guide.md", "Old.\n");
        let base = project.commit();
        project.write("docs/guide.md", "New.\n");
        assert_eq!(reason(&project, &base), want, "{reader}");
    }
}

#[test]
fn a_reader_can_take_a_way_round() {
    for (files, read) in [
        (
            &[(
                "tests/test_a.py",
                "from shop.actions import __doc__ as about",
            )][..],
            "1",
        ),
        (
            &[
                ("shop/api.py", "from .actions import ship as send"),
                ("tests/test_a.py", "from shop import api\napi.send.__doc__"),
            ],
            "2",
        ),
        (
            &[(
                "shop/api.py",
                "try: pay()\nexcept Base as error: print(error.__doc__)",
            )],
            "3",
        ),
        (
            &[(
                "shop/api.py",
                "from pydantic import TypeAdapter\nTypeAdapter(Cart)",
            )],
            "3",
        ),
        (&[("shop/api.py", "Agent(tools=[ship])")], "2"),
        (
            &[("tests/test_a.py", "import ast\nast.get_docstring(tree)")],
            "1234",
        ),
        (&[("scripts/gen.py", "print(ship.__doc__)")], ""),
        (
            &[
                ("scripts/gen.py", "print(ship.__doc__)"),
                ("tests/test_a.py", "from scripts import gen"),
            ],
            "2",
        ),
    ] {
        let project = shop_with("README.md", "");
        for (path, text) in files {
            project.write(path, text);
        }
        let base = project.commit();
        let is_code = |digit: &char| {
            project.write("shop/actions.py", ACTIONS.replace(*digit, "9"));
            reason(&project, &base) == "runtime_docstring"
        };
        assert_eq!(
            "1234".chars().filter(is_code).collect::<String>(),
            read,
            "{files:?}"
        );
    }
}

#[test]
fn a_document_is_code_if_another_language_or_a_command_uses_it() {
    for (path, text, expected) in [
        ("tests/check.sh", "grep -q shop README.md", "runtime_doc"),
        ("tests/check.sh", "# See README.md.", "docs_only"),
        (
            "tox.ini",
            "[testenv]\ncommands = pytest --doctest-glob=*.md",
            "runtime_doc",
        ),
        (
            "tox.ini",
            "[testenv]\ncommands = codespell README.md",
            "docs_only",
        ),
        (
            "tests/test_a.py",
            "for name in ['README']: open(name + '.md')",
            "runtime_doc",
        ),
    ] {
        let project = shop_with(path, text);
        project.write("README.md", "Old.");
        let base = project.commit();
        project.write("README.md", "New.");
        assert_eq!(reason(&project, &base), expected, "{text}");
    }
}
