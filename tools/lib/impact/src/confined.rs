//! Tells whether loading a definition can do anything but bind its names.
//!
//! Any call may register, patch or configure something, so only the calls listed here are harmless.

use std::collections::HashMap;

use gw_python::{Definition, Definitions, Reference, Root};

/// Each entry covers the name itself and all that is below it.
const HARMLESS: &[&str] = &[
    "abc",
    "attr.define",
    "attr.field",
    "attr.frozen",
    "attr.ib",
    "attr.s",
    "attrs.define",
    "attrs.field",
    "attrs.frozen",
    "collections",
    "contextlib.asynccontextmanager",
    "contextlib.contextmanager",
    "contextvars.ContextVar",
    "dataclasses",
    "datetime",
    "decimal.Decimal",
    "enum",
    "fractions",
    "functools.cache",
    "functools.cached_property",
    "functools.lru_cache",
    "functools.partial",
    "functools.total_ordering",
    "functools.wraps",
    "itertools",
    "logging.getLogger",
    "math",
    "operator.attrgetter",
    "operator.itemgetter",
    "os.environ.get",
    "os.getenv",
    "os.path",
    "pathlib.Path",
    "pathlib.PurePath",
    "pytest.mark",
    "pytest.param",
    "re",
    "string",
    "struct",
    "textwrap",
    "threading.Lock",
    "threading.RLock",
    "threading.local",
    "types.MappingProxyType",
    "types.SimpleNamespace",
    "typing",
    "typing_extensions",
    "unittest.TestCase",
    "unittest.expectedFailure",
    "unittest.mock.patch",
    "unittest.skip",
    "unittest.skipIf",
    "unittest.skipUnless",
    "weakref",
];

const HARMLESS_BUILTINS: &[&str] = &[
    "abs",
    "bool",
    "bytes",
    "chr",
    "classmethod",
    "dict",
    "enumerate",
    "float",
    "frozenset",
    "getattr",
    "hasattr",
    "int",
    "isinstance",
    "len",
    "list",
    "max",
    "min",
    "object",
    "ord",
    "property",
    "range",
    "repr",
    "reversed",
    "set",
    "sorted",
    "staticmethod",
    "str",
    "sum",
    "tuple",
    "zip",
];

/// What a module's names stand for, as far as its own imports tell.
pub struct Callees<'a> {
    /// A name that is bound in any other way, or in two ways, has `None`.
    bound: HashMap<&'a str, Option<&'a Reference>>,
}

impl<'a> Callees<'a> {
    pub fn of(definitions: &'a Definitions) -> Self {
        let mut bound = HashMap::new();
        for definition in definitions
            .list
            .iter()
            .filter(|definition| definition.class.is_none())
        {
            for name in &definition.binds {
                let mut imports = definition.imports.iter();
                let target = imports
                    .find(|import| import.binds == *name)
                    .map(|import| &import.target);
                let known = bound.entry(name.as_str()).or_insert(target);
                if *known != target {
                    *known = None;
                }
            }
        }
        Self { bound }
    }

    pub fn is_confined(&self, definition: &Definition) -> bool {
        let is_harmless = |callee: &Reference| {
            let is_accessor = definition.class.is_some()
                && ["getter", "setter", "deleter"].contains(&callee.last());
            is_accessor
                || self.is_listed(callee)
                || (self.is_builtin(callee) && HARMLESS_BUILTINS.contains(&callee.last()))
        };
        !definition.reaches_out && definition.calls.iter().all(is_harmless)
    }

    /// Whether deriving a class from this one is known to register it nowhere.
    pub fn is_plain_base(&self, base: &Reference) -> bool {
        self.is_builtin(base) || self.is_listed(base)
    }

    /// A star import can bind any name.
    fn is_builtin(&self, reference: &Reference) -> bool {
        matches!(&reference.path[..], [name] if !self.bound.contains_key(name.as_str()) && !self.bound.contains_key("*"))
    }

    fn is_listed(&self, reference: &Reference) -> bool {
        let [first, rest @ ..] = &reference.path[..] else {
            return false;
        };
        let Some(Some(Reference {
            root: Root::Import { level: 0 },
            path,
        })) = self.bound.get(first.as_str())
        else {
            return false;
        };
        let full_name = [path, rest].concat();
        (1..=full_name.len())
            .any(|length| HARMLESS.contains(&full_name[..length].join(".").as_str()))
    }
}
