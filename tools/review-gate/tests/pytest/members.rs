//! A member that a class gains or loses reaches the tests that it can break, even those that never spell its name.

use gw_testkit::Sandbox;

use crate::shop::*;

const ROW_TEST: &str = "tests/test_price.py::test_row";
const READ_ONLY: &str = "    @property\n    def total(self): return 0\n";
const SETTER: &str = "    @total.setter\n    def total(self, value): pass\n";

/// One test always runs to show that the module loads. That may be `test_row`, so only the reason tells.
fn is_reached(project: &Sandbox) -> bool {
    let arguments = ["scope", "--base=HEAD", "--explain", ROW_TEST];
    let explanation = project.run("review-gate", &arguments).exits(0).stdout();
    explanation.contains("after import")
}

/// Changes the members of `Row`, which must break `test_row` under plain pytest, and bring it into the selection.
fn assert_reaches_the_broken_test(project: &Sandbox, class: &str, before: &str, after: &str) {
    project.write(SOURCE, format!("{class}    size = 1\n{before}"));
    project.commit();
    record(project, &[]);
    project.write(SOURCE, format!("{class}    size = 1\n{after}"));
    assert_eq!(failing_tests(project), [ROW_TEST], "{after}");
    assert!(is_reached(project), "{class}{after}");
}

/// The name that `check` sets is computed.
fn shop_that_assigns(check: &str) -> Sandbox {
    let tests = format!(
        "import pytest\nfrom shop import price\nNAME = 'latot'[::-1]\n\
         def test_row():\n    {check}\n"
    );
    shop(&[(TEST, &tests)])
}

#[test]
fn a_new_property_reaches_those_who_set_its_name() {
    for check in [
        "setattr(price.Row(), NAME, 1)",
        "object.__setattr__(price.Row(), NAME, 1)",
    ] {
        assert_reaches_the_broken_test(&shop_that_assigns(check), "class Row:\n", "", READ_ONLY);
    }
}

#[test]
fn a_new_setter_or_a_lost_property_reaches_those_who_expect_a_refusal() {
    for after in [&format!("{READ_ONLY}{SETTER}"), ""] {
        let check = "with pytest.raises(AttributeError): setattr(price.Row(), NAME, 1)";
        assert_reaches_the_broken_test(&shop_that_assigns(check), "class Row:\n", READ_ONLY, after);
    }
}

#[test]
fn a_method_that_no_longer_hides_a_property_reaches_those_who_set_its_name() {
    let project = shop_that_assigns("setattr(price.Row(), NAME, 1)");
    let class = format!("class Base:\n{READ_ONLY}class Row(Base):\n");
    assert_reaches_the_broken_test(&project, &class, "    def total(self): pass\n", "");
}

#[test]
fn the_docstring_of_a_property_does_not_reach_all_who_use_its_class() {
    let project = shop_that_assigns("price.Row()");
    let source = "class Row:\n    @property\n    def total(self):\n        'Net.'\n";
    project.write(SOURCE, source);
    project.commit();
    record(&project, &[]);
    edit(&project, "Net", "Gross");
    assert!(!is_reached(&project));
}

/// `TextWrapper.fill` calls `self.wrap`, and no code of the project or its tests spells that name.
#[test]
fn a_new_method_of_a_mixin_reaches_the_users_of_the_one_that_it_overrides() {
    let mixed = "class Mixed(price.Row, TextWrapper): pass";
    let imports = "from textwrap import TextWrapper\nfrom shop import price\n";
    let late = format!("{imports}{mixed}\n");
    for (at_import, in_test) in [
        (mixed, "pass"),
        ("", mixed),
        ("", "Mixed = type('Mixed', (price.Row, TextWrapper), {})"),
        ("", "from shop.late import Mixed"),
    ] {
        let tests = format!(
            "{imports}{at_import}\n\
             def test_first():\n    {in_test}\n\
             def test_row():\n    {in_test}\n    assert Mixed().fill('a') == 'a'\n"
        );
        let project = shop(&[(TEST, &tests), ("shop/late.py", &late)]);
        let method = "    def wrap(self, text): return []\n";
        assert_reaches_the_broken_test(&project, "class Row:\n", "", method);
    }
}

#[test]
fn a_new_method_reaches_the_users_of_a_subclass_that_has_answered_for_any_name() {
    let tests = "import operator\nfrom shop import price\nCALL = operator.methodcaller('total')\n\
                 class Proxy(price.Row):\n    def __getattr__(self, name): return int\n\
                 def test_row(): assert CALL(Proxy()) == 0\n";
    let method = "    def total(self): return 1\n";
    assert_reaches_the_broken_test(&shop(&[(TEST, tests)]), "class Row:\n", "", method);
}

#[test]
fn a_new_method_reaches_the_users_of_the_one_that_it_hides_in_the_metaclass() {
    let tests = "import operator\nfrom shop import price\nCALL = operator.methodcaller('total')\n\
                 def test_row(): assert CALL(price.Row) == 0\n";
    let class = "class Kind(type):\n    def total(cls): return 0\nclass Row(metaclass=Kind):\n";
    let method = "    def total(self): return 1\n";
    assert_reaches_the_broken_test(&shop(&[(TEST, tests)]), class, "", method);
}

const MODEL: &str = "import orm\nclass Row(orm.Model):\n";
const NEW_METHOD: &str = "    def after_saving(self): raise ValueError\n";

/// A library keeps every subclass of its `Model` in a registry, as Django does, and `save` has this body.
fn shop_with_library(save: &str, more_files: &[(&str, &str)]) -> Sandbox {
    let tests = "from shop import price\n\
                 def test_row(): price.Row().save()\n";
    let mut project = shop(&[(TEST, tests)]);
    let library = format!(
        "MODELS = []\nclass Model:\n    def __init_subclass__(cls): MODELS.append(cls)\n    \
         def save(self):\n        {save}\n"
    );
    for (name, text) in [&[("__init__.py", library.as_str())], more_files].concat() {
        project.write(format!("../site-packages/orm/{name}"), text);
    }
    project.set("PYTHONPATH", project.outside("site-packages"));
    project
}

fn is_reached_by_a_new_method(project: &Sandbox) -> bool {
    project.write(SOURCE, format!("{MODEL}    size = 1\n"));
    project.commit();
    record(project, &[]);
    project.write(SOURCE, format!("{MODEL}    size = 1\n{NEW_METHOD}"));
    is_reached(project)
}

#[test]
fn a_new_method_that_the_library_of_its_base_never_names_reaches_no_user() {
    assert!(!is_reached_by_a_new_method(&shop_with_library("pass", &[])));
}

#[test]
fn a_library_with_compiled_code_may_read_any_new_method() {
    let project = shop_with_library("pass", &[("inner/speedups.so", "")]);
    assert!(is_reached_by_a_new_method(&project));
}

#[test]
fn a_new_method_reaches_the_tests_for_which_the_library_of_its_base_looks_it_up() {
    let or_nothing = "\n        except AttributeError: pass";
    let late_modules = [
        ("spells.py", "def call(it): it.after_saving()"),
        (
            "quotes.py",
            "import operator\ncall = operator.methodcaller('after_saving')",
        ),
    ];
    let through_late_module =
        |name: &str| format!("from orm.{name} import call\n        try: call(self){or_nothing}");
    let computed = "'after' + '_saving'.lower()";
    for (save, more_files) in [
        (through_late_module("spells"), &late_modules[..1]),
        (through_late_module("quotes"), &late_modules[1..]),
        (format!("getattr(self, {computed}, int)()"), &[]),
        (
            format!("try: self.__getattribute__({computed})(){or_nothing}"),
            &[],
        ),
        (format!("vars(type(self)).get({computed}, id)(self)"), &[]),
    ] {
        let project = shop_with_library(&save, more_files);
        assert_reaches_the_broken_test(&project, MODEL, "", NEW_METHOD);
    }
}
