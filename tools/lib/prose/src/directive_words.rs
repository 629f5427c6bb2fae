//! The words by which tools find the comments that they act on.
//!
//! Each entry is a regular expression, and is matched without regard to case. A tool whose name is
//! not in its entry is named beside it. `patterns` joins each table into one expression.

/// Type comments, which follow a `#`.
pub const TYPE_COMMENTS: &[&str] = &[
    r"type\s*:", // PEP 484
];

/// The directives of the commonest tools, which follow a `#`.
pub const PRAGMAS_AFTER_HASH: &[&str] = &[
    "noqa",           // Flake8 and Ruff
    r"pragma(\b|no)", // coverage.py
    r"ruff\s*:",
    r"fmt\s*:", // Black and Ruff
    r"mypy\s*:",
    r"pyright\s*:",
];

/// The directives of the commonest tools that count anywhere in a comment.
pub const PRAGMAS_ANYWHERE: &[&str] = &[
    r"\bisort\s*:",
    r"\bpragma\s*:", // coverage.py and detect-secrets
];

/// Tools whose directives are written `# NAME: ...` or `# NAME=...`.
pub const NAMES_BEFORE_COLON_OR_EQUALS: &[&str] = &[
    "flake8",      // Linter
    "coverage",    // coverage.py
    "covdefaults", // Plugin for coverage.py
];

/// Tools whose directives are written `# NAME: ...` or `# NAME[...]`.
pub const NAMES_BEFORE_COLON_OR_BRACKET: &[&str] = &[
    "ty",            // Type checker
    "zuban",         // Type checker
    "basedpyright",  // Type checker
    "pyrefly",       // Type checker
    "pytype",        // Type checker
    "cython",        // Compiler
    "distutils",     // Cython's build options
    r"nuitka[-\w]*", // Compiler
    "autopep8",      // Formatter
    "autoflake",     // Remover of unused code
    "pyupgrade",     // Rewriter of old syntax
    "pycln",         // Remover of unused imports
    "docformatter",  // Docstring formatter
    "darglint",      // Docstring linter
    "pydoclint",     // Docstring linter
    "numpydoc",      // Docstring linter
    "deptry",        // Dependency checker
    "vulture",       // Finder of dead code
    "refurb",        // Linter
    "sourcery",      // Linter
    "skipcq",        // DeepSource
    "doctest",       // Test runner
    "xdoctest",      // Test runner
    "ufmt",          // Formatter
    "usort",         // Import sorter
    "mutmut",        // Mutation tester
    "crosshair",     // Contract checker
    "tach",          // Import checker
    "fixit",         // Linter
    "lgtm",          // Code scanner
    "codeql",        // Code scanner
    "nopycln",       // pycln
];

/// Directives of other forms that follow a `#`.
pub const OTHERS_AFTER_HASH: &[&str] = &[
    r"pythran\s+(export|include)",
    r"omp\s+(parallel|for|section|task|critical|atomic|barrier|single)", // OpenMP in Pythran
    r"numpydoc\s+ignore",
    "(pyre|lint|tach)-(ignore|fixme|strict|unsafe|placeholder)", // Pyre, Fixit and Tach
    r"noinspection\b",                                           // PyCharm
    r"no-?cov(er)?\b",                  // Common exclusions for coverage.py
    r"no\s+(cov|cover|branch)\s*(#|$)", // The same, with a space
    r"no(pep8|reorder|lint|test)\b",    // pycodestyle, reorder-python-imports and others
    r"@(manual|nolint|generated)\b",    // Markers for build and review tools
];

/// Tools that search a whole comment for `NAME:word` or `NAME: word`.
pub const NAMES_ANYWHERE_BEFORE_COLON: &[&str] = &[
    "pylint",         // Linter
    "yapf",           // Formatter
    "gitleaks",       // Secret scanner
    "codespell",      // Spelling checker
    "cspell",         // Spelling checker
    "spell-?checker", // cspell and typos
    "typos",          // Spelling checker
    "trufflehog",     // Secret scanner
    "checkov",        // Security scanner
    "trivy",          // Security scanner
    "devskim",        // Security scanner
    "bearer",         // Security scanner
    "ggshield",       // Secret scanner
];

/// Whole words that a tool finds anywhere in a comment.
pub const WORDS_ANYWHERE: &[&str] = &[
    "nosec",           // Bandit
    "nosonar",         // SonarQube
    "nosem",           // Semgrep
    "nosemgrep",       // Semgrep
    "ggignore",        // ggshield
    "deepcode ignore", // Snyk Code
    r"lcov_excl_\w+",  // LCOV
];

/// Directives of other forms that count anywhere in a comment.
pub const OTHERS_ANYWHERE: &[&str] = &[
    r"\bpylint\s*:",
    r"\[\[\[(cog|end)", // Cog, a code generator
];
