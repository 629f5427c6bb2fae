//! The imports of a module.

use gw_python::Node;
use gw_python::ast::AnyNodeRef;

/// What a module that imports others at run time is likely to call.
pub(super) const DYNAMIC_IMPORTS: [&str; 9] = [
    "import_module",
    "__import__",
    "exec",
    "exec_file",
    "exec_module",
    "load_module",
    "load_source",
    "run_module",
    "run_path",
];
/// A `*` from one of these brings no steps.
const LIBRARIES_WITHOUT_STEPS: &[&[&str]] = &[
    &["behave", "pytest_bdd", "pytest", "parse", "parse_type"],
    &[
        "hamcrest", "sure", "expects", "nose", "assertpy", "mock", "selenium", "appium",
    ],
    &[
        "os",
        "sys",
        "re",
        "time",
        "datetime",
        "math",
        "typing",
        "unittest",
        "subprocess",
        "decimal",
    ],
];

#[derive(Debug, Clone, Default)]
pub struct Import {
    pub line: usize,
    /// The number of dots before a relative import's name.
    pub dots: usize,
    /// The module's name, with dots between its parts.
    pub module: String,
    /// What `from` takes out of it. Any of these may be a module too.
    pub names: Vec<String>,
    /// Whether it runs whenever its module loads, with nothing around it to catch an error.
    pub is_unconditional: bool,
}

impl Import {
    pub fn of_module(name: &str, line: usize) -> Self {
        Self {
            line,
            module: name.into(),
            ..Self::default()
        }
    }

    pub fn all_in(statement: Node<'_, '_>) -> Vec<Self> {
        let of_module = |name: &str, is_lazy: bool| Self {
            is_unconditional: statement.is_at_top_level() && !is_lazy,
            ..Self::of_module(name, statement.line())
        };
        match statement.syntax() {
            AnyNodeRef::StmtImport(it) => it
                .names
                .iter()
                .map(|alias| of_module(&alias.name, it.is_lazy))
                .collect(),
            AnyNodeRef::StmtImportFrom(it) => vec![Self {
                dots: it.level as usize,
                names: it
                    .names
                    .iter()
                    .map(|alias| alias.name.to_string())
                    .collect(),
                ..of_module(it.module.as_deref().unwrap_or_default(), it.is_lazy)
            }],
            _ => Vec::new(),
        }
    }

    pub fn package(&self) -> &str {
        self.module.split('.').next().unwrap_or_default()
    }

    pub fn is_star(&self) -> bool {
        self.names == ["*"]
    }

    /// Whether a library that is not in the checkout is likely to define steps.
    pub fn may_bring_steps(&self) -> bool {
        if LIBRARIES_WITHOUT_STEPS
            .iter()
            .any(|group| group.contains(&self.package()))
        {
            return false;
        }
        let mut names = self.names.iter().chain([&self.module]);
        self.is_star()
            || names.any(|name| {
                name.contains("steps") || name.contains("behave") || name.contains("bdd")
            })
    }
}
