//! Tells the files that compile to no code, so that no test could get a report to list them.

use std::sync::LazyLock;

use gw_project::RepoPath;
use regex::bytes::Regex;

/// This finds comments and strings in one pass, so that neither is taken for the start of the other.
static COMMENTS_AND_STRINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"//[^\n]*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)'"#)
});

/// Go counts only the bodies of functions. That of a literal follows its parameters on their line.
static GO_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*func\b|\)[^\n]*\{"));
/// An interface has code only in a method's body, or in a constant that is more than a literal.
static JAVA_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:class|enum|record|new)\b|\)[^;]*\{|=[^;]*[(.{>]"));
/// The same for Kotlin, C# and PHP, which can also have code outside any type.
static CODE_BESIDE_INTERFACES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:class|enum|record|object|struct|trait|require|require_once|include|echo|get\s*\{|set\s*\{)|=|\)[^;}]*\{|(?m:^\w[\w.\\:]*\()",
    )
});
static INTERFACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\binterface\s"));
static ANNOTATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"@[\w.]+\([^()]*\)"));
/// A macro may make any code, and a closure can stand in a `static`. A trait's `fn` may have no body.
static RUST_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bfn\b[^}]*\{|\w!|\|"));

/// The patterns match bytes, so that a file's encoding makes no difference.
fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("the pattern is valid")
}

/// It is false in doubt.
pub fn holds_for(path: RepoPath<'_>, source: &[u8]) -> bool {
    let code = match path.extension() {
        "go" => &GO_CODE,
        "java" => &JAVA_CODE,
        "kt" | "cs" | "php" if INTERFACE.is_match(source) => &CODE_BESIDE_INTERFACES,
        "rs" => &RUST_CODE,
        extension if gw_javascript::EXTENSIONS.contains(&extension) => {
            let module = gw_javascript::read(&String::from_utf8_lossy(source), extension);
            return module.is_ok_and(|module| !module.has_code_to_run);
        }
        _ => return false,
    };
    let bare = COMMENTS_AND_STRINGS.replace_all(source, b" ");
    !code.is_match(&ANNOTATION.replace_all(&bare, b" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_nothing_to_run_until_code_joins_them() {
        for (path, declarations, code) in [
            (
                "doc.go",
                "// func a() {\npackage a\ntype B struct {\n  c func() `d:\"e\"`\n}\n",
                "var u, f = \"//\", func() {}",
            ),
            (
                "a.go",
                "package a\ntype B interface {\n  C()\n}\n",
                "func d(\n) {\n}",
            ),
            (
                "A.java",
                "/** A class. */ interface A { int b(); }",
                "interface C { int D = e(); }",
            ),
            (
                "B.java",
                "@Client(name = \"x\") interface B { int C = 1; @Query(value = \"y\") int d(); }",
                "interface E { default void f() throws G {} }",
            ),
            ("A.kt", "interface A {\n  fun b(): Int\n}\n", "fun c() = 1"),
            (
                "A.cs",
                "namespace N { interface A { int B { get; } void C(); } }",
                "class D {}",
            ),
            ("a.rs", "trait A { fn b(&self); }\n", "fn c(d: [u8; 4]) {}"),
            (
                "mod.rs",
                "#![deny(a)]\nmod b;\npub struct C(u8);\n",
                "make!(d);",
            ),
            (
                "a.ts",
                "export interface A { b(): void }\n",
                "export const c = 1;",
            ),
        ] {
            let holds = |text: &str| holds_for(RepoPath::new(path), text.as_bytes());
            assert!(holds(declarations), "{path}");
            assert!(!holds(&format!("{declarations}{code}")), "{path}");
        }
    }
}
