//! Parses a module with Oxc, within limits that keep it from exhausting the stack.

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    Declaration, ExportDefaultDeclarationKind, ImportDeclaration, ImportDeclarationSpecifier,
    Statement, TSNamespaceDeclaration, TSNamespaceDeclarationBody,
};
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_semantic::{Semantic, SemanticBuilder};
use oxc_span::SourceType;

use crate::module::{Import, Module};
use crate::{common_js, globals};

pub const EXTENSIONS: [&str; 8] = ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"];

const MAX_BYTES: usize = 1 << 20;
/// The parser recurses, and nearly any mark can open another level. Pages that are never touched cost nothing.
const MAX_MARKS_IN_A_STATEMENT: usize = 20_000;
const STACK_BYTES: usize = 256 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    Syntax {
        line: usize,
        message: String,
    },
    /// The module may well be valid. It is too large or too deep, or has Flow's types.
    NotRead,
}

/// `extension` is that of the module's file.
pub fn read(text: &str, extension: &str) -> Result<Module, Error> {
    if text.len() > MAX_BYTES || may_nest_too_deep(text) {
        return Err(Error::NotRead);
    }
    stacker::grow(STACK_BYTES, || parse(text, extension))
}

/// Counts the tokens and brackets that are still open, taking strings and comments for code.
fn may_nest_too_deep(text: &str) -> bool {
    let (mut marks, mut outer) = (0, Vec::new());
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => outer.push(marks),
            b')' | b']' | b'}' => marks = outer.pop().unwrap_or(marks),
            // An `else` goes on with the statement before it.
            b';' | b',' if !text[at + 1..].trim_start().starts_with("else") => {
                marks = outer.last().map_or(0, |before| before + 1);
                continue;
            }
            _ => {}
        }
        let ends_word = byte == b' '
            && text.as_bytes()[..at]
                .last()
                .is_some_and(u8::is_ascii_alphabetic);
        marks += usize::from(byte.is_ascii_punctuation() || ends_word);
        if marks > MAX_MARKS_IN_A_STATEMENT {
            return true;
        }
    }
    false
}

fn parse(text: &str, extension: &str) -> Result<Module, Error> {
    let kind = SourceType::from_extension(extension).map_err(|_| Error::NotRead)?;
    // Babel takes JSX in any script, and Node wraps a script in a function.
    let kind = kind.with_jsx(kind.is_javascript());
    let options = ParseOptions {
        allow_return_outside_function: true,
        parse_regular_expression: true,
        ..ParseOptions::default()
    };
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, kind)
        .with_options(options)
        .parse();
    if parsed.is_flow_language {
        return Err(Error::NotRead);
    }
    let breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line_of = |offset: u32| 1 + breaks.partition_point(|at| *at < offset as usize);
    let builder = SemanticBuilder::new().with_check_syntax_error(true);
    let analysed = builder.with_build_nodes(true).build(&parsed.program);
    if let Some(error) = parsed
        .diagnostics
        .errors()
        .chain(analysed.diagnostics.errors())
        .next()
    {
        let offset = error.labels.iter().map(|label| label.offset()).max();
        return Err(Error::Syntax {
            line: line_of(offset.unwrap_or_default()).min(text.lines().count().max(1)),
            message: error.message.to_string(),
        });
    }
    Ok(describe(&parsed, &analysed.semantic, &line_of))
}

fn describe(
    parsed: &ParserReturn<'_>,
    semantic: &Semantic<'_>,
    line_of: &dyn Fn(u32) -> usize,
) -> Module {
    let (body, record) = (&parsed.program.body, &parsed.module_record);
    let mut module = Module {
        has_code_to_run: body.iter().any(runs_code),
        ..Module::default()
    };
    for statement in body {
        let (source, names) = match statement {
            Statement::ImportDeclaration(it) if it.import_kind.is_value() => {
                (&it.source, names_used(it, semantic))
            }
            Statement::ExportAllDeclaration(it) if it.export_kind.is_value() => {
                (&it.source, Vec::new())
            }
            Statement::ExportFromDeclaration(it) if it.export_kind.is_value() => {
                let values = it.specifiers.iter().filter(|it| it.export_kind.is_value());
                (
                    &it.source,
                    values.map(|it| it.local.name().to_string()).collect(),
                )
            }
            _ => {
                module
                    .imports
                    .extend(common_js::requires(statement, semantic, line_of));
                continue;
            }
        };
        module.imports.push(Import {
            is_only_for_types: is_only_for_types(statement, semantic),
            is_reexport_of_all: matches!(statement, Statement::ExportAllDeclaration(it) if it.exported.is_none()),
            specifier: source.value.to_string(),
            line: line_of(source.span.start),
            names,
        });
    }
    module.globals = globals::of(semantic, line_of);
    let hides_exports = |statement: &Statement<'_>| match statement {
        Statement::ExportAllDeclaration(it) => it.export_kind.is_type(),
        other => matches!(other, Statement::TSExportAssignment(_)),
    };
    if !body.iter().any(hides_exports) {
        module.exports = common_js::exports(body, semantic);
    }
    if let Some(exports) = &mut module.exports {
        exports.extend(record.exported_bindings.keys().map(ToString::to_string));
        // The default of a CommonJS module is all of its exports.
        let is_default = |it: &Statement<'_>| matches!(it, Statement::ExportDefaultDeclaration(_));
        if body.iter().any(is_default) || record.exported_bindings.is_empty() {
            exports.insert("default".into());
        }
    }
    module
}

/// TypeScript drops a name that only types use, or that nothing uses, before it can be missed.
fn is_kept(specifier: &ImportDeclarationSpecifier<'_>, semantic: &Semantic<'_>) -> bool {
    let mut uses = semantic.symbol_references(specifier.local().symbol_id());
    semantic.source_type().is_javascript() || uses.any(|it| it.is_value())
}

fn is_only_for_types(statement: &Statement<'_>, semantic: &Semantic<'_>) -> bool {
    let Statement::ImportDeclaration(import) = statement else {
        return false;
    };
    let specifiers = import.specifiers.as_ref();
    specifiers.is_some_and(|all| !all.iter().any(|it| is_kept(it, semantic)))
}

fn names_used(import: &ImportDeclaration<'_>, semantic: &Semantic<'_>) -> Vec<String> {
    let kept = import
        .specifiers
        .iter()
        .flatten()
        .filter(|it| is_kept(it, semantic));
    let names = kept.filter_map(|specifier| match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(named) => {
            Some(named.imported.name().to_string())
        }
        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".into()),
        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
    });
    names.collect()
}

fn runs_code(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::ImportDeclaration(import) => import.specifiers.is_none(),
        Statement::ExportDeclaration(export) => declaration_runs_code(&export.declaration),
        Statement::ExportDefaultDeclaration(export) => !matches!(
            export.declaration,
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)
        ),
        Statement::ExportAllDeclaration(_)
        | Statement::ExportFromDeclaration(_)
        | Statement::ExportNamedDeclaration(_)
        | Statement::EmptyStatement(_) => false,
        other => other.as_declaration().is_none_or(declaration_runs_code),
    }
}

fn declaration_runs_code(declaration: &Declaration<'_>) -> bool {
    match declaration {
        _ if declaration.declare() => false,
        Declaration::TSEnumDeclaration(it) => !it.r#const,
        // Oxc counts an abstract class as TypeScript's own syntax, although its methods run.
        Declaration::ClassDeclaration(_) => true,
        Declaration::TSNamespaceDeclaration(it) => namespace_runs_code(it),
        other => !other.is_typescript_syntax(),
    }
}

fn namespace_runs_code(namespace: &TSNamespaceDeclaration<'_>) -> bool {
    match &namespace.body {
        TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => namespace_runs_code(inner),
        TSNamespaceDeclarationBody::TSModuleBlock(block) => block.body.iter().any(runs_code),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_types_imports_and_exports_are_nothing_to_run() {
        let types = "import {A} from './a'; export * from './b'; export type B = A; declare const c: 1;\n\
                     export interface D { f(): void } export default interface E {} const enum F {}\n\
                     export namespace G.H { export type I = 1; namespace J { interface K {} } }";
        assert!(!read(types, "ts").unwrap().has_code_to_run);
        for code in [
            "export const a = 1",
            "enum A {}",
            "namespace A.B { export const c = 1 }",
            "class A {}",
            "export abstract class A { f() {} }",
            "export default abstract class A { f() {} }",
            "import './a'",
            "export default 1",
        ] {
            assert!(read(code, "ts").unwrap().has_code_to_run, "{code}");
        }
    }

    #[test]
    fn a_syntax_error_has_its_line_and_other_dialects_are_none() {
        for text in [
            "a;\nf(function () {);\n",
            "let a;\nlet a;",
            "a;\n/(b/",
            "a;\nlet b: number;",
        ] {
            assert!(
                matches!(read(text, "js"), Err(Error::Syntax { line: 2, .. })),
                "{text}"
            );
        }
        for (text, extension) in [
            ("<a/>; return", "js"),
            ("@a class B {}; <C>d", "ts"),
            ("await a", "mjs"),
        ] {
            assert!(read(text, extension).is_ok(), "{text}");
        }
    }

    #[test]
    fn imports_and_exports_are_read_in_both_styles() {
        for text in [
            "import {a, unused} from './m'; export const b = a; export function c() { Given() }",
            "const {a, unused} = require('./m'); module.exports = {b: a}; exports.c = () => Given()",
        ] {
            let module = read(text, "ts").unwrap();
            assert_eq!(module.imports[0].specifier, "./m");
            assert_eq!(module.imports[0].names, ["a"]);
            let mut exports = module.exports.unwrap();
            assert_eq!(exports.remove("default"), text.starts_with("const"));
            assert_eq!(Vec::from_iter(exports), ["b", "c"]);
            assert_eq!(module.globals[0].name, "Given");
        }
        for text in [
            "export type * from './m'",
            "module.exports = {...a}",
            "fill(exports)",
        ] {
            assert_eq!(read(text, "ts").unwrap().exports, None, "{text}");
        }
    }

    #[test]
    fn a_chain_is_read_up_to_the_limit_and_left_past_it() {
        for link in [
            "(",
            "[",
            "{",
            "!",
            "a=>",
            "a?b:",
            "if(a)",
            "new ",
            "a=",
            "a+",
            "`${",
            "if(a);else ",
            "<a>",
        ] {
            let chain = |links: usize| read(&(link.repeat(links) + "a"), "js");
            assert_ne!(
                chain(MAX_MARKS_IN_A_STATEMENT / 5).err(),
                Some(Error::NotRead),
                "{link}"
            );
            drop(chain(MAX_MARKS_IN_A_STATEMENT - 10));
            assert_eq!(
                chain(2 * MAX_MARKS_IN_A_STATEMENT).err(),
                Some(Error::NotRead),
                "{link}"
            );
        }
    }
}
