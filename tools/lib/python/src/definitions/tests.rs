use super::*;

fn read(text: &str) -> Definitions {
    definitions(text).unwrap()
}

fn last(text: &str) -> Definition {
    read(text).list.pop().unwrap()
}

fn dotted(uses: &Uses) -> Vec<String> {
    let references = uses.references.iter();
    references
        .map(|reference| reference.path.join("."))
        .collect()
}

/// Which of a function's fingerprints differ between two versions.
fn differences(before: &str, after: &str) -> Vec<&'static str> {
    let (before, after) = (last(before).fingerprints, last(after).fingerprints);
    let parts = [
        ("header", before.header != after.header),
        ("shape", before.shape != after.shape),
        ("body", before.body != after.body),
        ("docstring", before.docstring != after.docstring),
    ];
    parts
        .into_iter()
        .filter(|(_, differs)| *differs)
        .map(|(name, _)| name)
        .collect()
}

#[test]
fn each_part_of_a_function_has_its_own_fingerprint() {
    let before = "def f(a, b=1):\n    'Doc.'\n    if a:\n        g()\n    return b\n";
    for (old, new, want) in [
        ("    if a:", "    # Why.\n\n    if  a :", &[][..]),
        ("'Doc.'", "'Other.'", &["docstring"]),
        ("    'Doc.'\n", "", &["docstring"]),
        ("g()", "h()", &["body"]),
        ("    return b", "        return b", &["body"]),
        ("b=1", "b: int = 2", &["header"]),
        ("b=1", "*, b=1", &["header", "shape"]),
        ("def f", "@wrap\ndef f", &["header", "shape"]),
        ("return b", "yield b", &["header", "shape", "body"]),
    ] {
        assert_eq!(
            differences(before, &before.replace(old, new)),
            want,
            "{new}"
        );
    }
}

#[test]
fn a_statement_differs_with_the_conditions_around_it() {
    assert_eq!(
        differences("if a:\n    X = 1\n", "if b:\n    X = 1\n"),
        ["header", "shape"]
    );
    assert_eq!(
        differences("if a:\n    X = 1\n", "if a:\n    pass\nelse:\n    X = 1\n"),
        ["header", "shape"]
    );
}

#[test]
fn members_are_named_by_their_class_and_imports_by_what_they_bind() {
    let text = "import a.b, c as d\nfrom . import e\nif TYPE_CHECKING:\n    import f\n\
                class K:\n    x = y = 1\n    def m(self): pass\nif __name__ == '__main__':\n    z = 1\n";
    let names: Vec<String> = read(text)
        .list
        .into_iter()
        .map(|definition| definition.name)
        .collect();
    assert_eq!(names, ["a", "d", "e", "K", "K.x, y", "K.m", "__main__"]);
}

#[test]
fn a_body_reads_globals_and_its_own_imports_and_no_locals() {
    let function = last(
        "def f(a, b=DEFAULT):\n    from shop import rates as r\n    c = a.x\n    \
         return [c + i + r.HIGH + limits.MAX for i in b], lambda q: q + LOW\n",
    );
    assert_eq!(dotted(&function.at_import), ["DEFAULT"]);
    // A comprehension's variable counts as a global, which is the safe side.
    assert_eq!(
        dotted(&function.when_run),
        ["LOW", "i", "limits.MAX", "shop.rates", "shop.rates.HIGH"]
    );
}

#[test]
fn reflection_is_noticed() {
    for (body, want) in [
        ("attrgetter('x')(a)", None),
        ("attrgetter(b)(a)", Some(Reflection::Attributes)),
        ("globals()[a]", Some(Reflection::OwnNames)),
        ("sys.modules.get(a)", Some(Reflection::Modules)),
    ] {
        let function = last(&format!("def f(a, b):\n    {body}\n"));
        assert_eq!(
            function.when_run.reflection.first().copied(),
            want,
            "{body}"
        );
    }
}

#[test]
fn the_longest_chains_are_read_without_overflowing_the_stack() {
    let links = crate::limits::MAX_CHAIN / 2 - 10;
    for body in [
        format!("x = a{}", ".b".repeat(links)),
        format!("x = {}a", "a+".repeat(links)),
        format!("if a: pass{}", "\n    elif a: x = 1".repeat(links)),
    ] {
        assert_eq!(read(&format!("def f(a):\n    {body}\n")).list.len(), 1);
    }
}

#[test]
fn a_call_is_an_action_only_if_its_result_is_dropped_as_the_module_loads() {
    for (text, want) in [
        ("set_up()", vec![Action::Calls("set_up".into())]),
        (
            "for a in b:\n    log.get(a).clear()",
            vec![Action::CallsInto("log".into())],
        ),
        ("a = set_up()", vec![]),
        ("def f():\n    set_up()", vec![]),
    ] {
        assert_eq!(last(text).actions, want, "{text}");
    }
}

#[test]
fn a_function_below_a_guard_has_a_body_of_its_own() {
    for before in [
        "try:\n    import a\nexcept ImportError:\n    def f(): return 1\n",
        "try:\n    import a\nexcept E: pass\nelse:\n    def f(): return 1\n",
        "with suppress(E):\n    import a\n    def f(): return 1\n",
    ] {
        let after = |old, new| differences(before, &before.replace(old, new));
        assert_eq!(after("return 1", "return 2"), ["body"], "{before}");
        assert_eq!(after("import a", "import b"), ["header", "shape"]);
    }
}

#[test]
fn a_guarded_statement_decides_on_those_after_it() {
    let list = read("try:\n    a = f()\n    b = 1\nexcept E:\n    c = 1\nd = 1\n").list;
    let decides_on = |first: usize, second: usize| {
        let reads = dotted(&list[second].at_import);
        list[first].decides.iter().any(|name| reads.contains(name))
    };
    // The third definition is the condition `E`.
    assert!(decides_on(0, 1) && decides_on(1, 2) && decides_on(2, 3));
    assert!(!decides_on(1, 0) && !decides_on(3, 4) && !decides_on(1, 4));
}

#[test]
fn a_type_parameter_is_code_that_runs_when_it_is_asked_for() {
    let before = "def f[T: int](): pass\n";
    let after = before.replace("int", "str");
    assert_eq!(differences(before, &after), ["header", "shape"]);
    assert!(last(before).has_inner_code && last("class C[T: B]: pass").has_inner_code);
}

#[test]
fn postponing_annotations_changes_only_the_bodies_that_define_something() {
    for (text, want) in [
        ("def f(x: int): pass\n", vec![]),
        ("def f():\n    def g(x: int): pass\n", vec!["body"]),
    ] {
        let postponed = format!("from __future__ import annotations\n{text}");
        assert_eq!(differences(text, &postponed), want, "{text}");
    }
}

#[test]
fn a_nested_body_is_apart_from_the_rest_unless_defining_it_does_something_else() {
    let before = "def f(a, b):\n    def g(x=1):\n        'Doc.'\n        return a\n    \
                  if b:\n        class C:\n            def h(self): return 2\n        c = 3\n    return g\n";
    let parts = |text: &str| last(text).nested.unwrap();
    for (old, new, want) in [
        ("return a", "if a:\n            return -a", Some(0)),
        ("return 2", "return len([])", Some(1)),
        ("return 2", "b = 2; return b", Some(1)),
        ("return a", "return b", None),
        ("return a", "yield a", None),
        ("return 2", "return super()", None),
        ("return 2", "nonlocal c", None),
        ("x=1", "x=2", None),
        ("'Doc.'", "'Other.'", None),
        ("        c = 3", "    c = 3", None),
        ("        c = 3", "            c = 3", None),
    ] {
        let (old_parts, new_parts) = (parts(before), parts(&before.replace(old, new)));
        assert_eq!(old_parts.rest == new_parts.rest, want.is_some(), "{new}");
        if let Some(edited) = want {
            assert_ne!(old_parts.bodies[edited], new_parts.bodies[edited], "{new}");
            assert_eq!(old_parts.bodies[1 - edited], new_parts.bodies[1 - edited]);
        }
    }
    assert_eq!(last(before).lines_of_nested, [2..=4, 7..=7]);
    assert_eq!(last("def f(): return lambda: 1").nested, None);
}
