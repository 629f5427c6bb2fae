use super::rust_circles;
use crate::sources::Sources;

fn circles(files: &[(&str, &str)]) -> Vec<String> {
    let found = rust_circles(&Sources::made_up(files)).unwrap();
    found
        .iter()
        .map(|circle| circle.members().join(" "))
        .collect()
}

/// Finds the circles in a crate whose `b.rs` uses its `a.rs`, which also holds `code`.
fn circles_with(code: &str) -> Vec<String> {
    circles(&[
        ("lib.rs", "mod a; mod b; pub use b::{B as Renamed, b};"),
        ("a.rs", &format!("pub struct A; {code}")),
        ("b.rs", "use crate::a::A; pub struct B; pub fn b() {}"),
    ])
}

#[test]
fn every_way_to_name_an_item_closes_a_circle() {
    for code in [
        "use crate::b::B;",
        "use super::{b::{B as C}};",
        "use crate::b::*;",
        "use crate::Renamed;",
        "pub use crate::b::B;",
        "use crate::b::{self as other}; fn f(_: other::B) {}",
        "fn f() { use crate::b::B; }",
        "fn f() { crate::b() }",
        "fn f(_: Vec<super::b::B>) {}",
        "fn f() { println!(\"{:?}\", [crate::b::B]) }",
        "macro_rules! m { () => { $crate::b::B } }",
        "#[arg(value_parser = crate::b::b)] struct S;",
        "#[serde(default = \"crate::b::b\")] struct S;",
        "mod inline { use super::super::b::B; }",
        "#[cfg(not(test))] use crate::b::B;",
    ] {
        assert_eq!(circles_with(code), ["a.rs b.rs"], "{code}");
    }
}

#[test]
fn tests_comments_and_other_crates_do_not() {
    for code in [
        "#[cfg(test)] use crate::b::B;",
        "#[cfg(test)] mod tests { use crate::b::B; }",
        "#[cfg(test)] fn f(_: crate::b::B) {}",
        "impl A { #[cfg(test)] fn f(_: crate::b::B) {} }",
        "/// See [`crate::b::B`].\nconst TEXT: &str = \"crate::b::B\";",
        "use other::b::B; use glob::glob; fn f(b: B) { glob(b) }",
    ] {
        assert!(circles_with(code).is_empty(), "{code}");
    }
}

#[test]
fn a_parent_depends_on_a_child_only_if_it_uses_the_child() {
    let with_parent = |code: &str| {
        circles(&[
            ("lib.rs", &format!("mod a; pub struct Shared; {code}")),
            ("a/mod.rs", "use super::Shared; pub fn run() {}"),
        ])
    };
    assert!(with_parent("pub use a::run;").is_empty());
    assert!(with_parent("pub use a::*;").is_empty());
    for code in [
        "fn f() { a::run() }",
        "fn f() { self::a::run() }",
        "pub use a::run; fn f() { run() }",
        "pub use a::*; fn f() { run() }",
    ] {
        assert_eq!(with_parent(code), ["a/mod.rs lib.rs"], "{code}");
    }
}

#[test]
fn siblings_may_not_use_each_other_through_their_children() {
    let found = circles(&[
        ("main.rs", "mod a; mod b;"),
        ("a.rs", "pub mod low; mod high;"),
        ("a/low.rs", "pub struct Low;"),
        ("a/high.rs", "use crate::b::B;"),
        ("b.rs", "use crate::a::low::Low; pub struct B;"),
    ]);
    assert_eq!(found, ["a.rs b.rs"]);
}

#[test]
fn a_crate_that_cannot_be_read_in_full_is_an_error() {
    for file in [
        ("other.rs", ""),
        ("lib.rs", "mod absent;"),
        ("lib.rs", "fn"),
    ] {
        assert!(rust_circles(&Sources::made_up(&[file])).is_err());
    }
}
