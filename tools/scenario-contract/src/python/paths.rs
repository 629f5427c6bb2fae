//! Works out a path that Python code builds, such as `Path(__file__).parent / "features"`.

use std::path::{Path, PathBuf};

use gw_python::ast::{Expr, ExprCall, Operator};
use gw_python::last_name;

use crate::definitions::PythonConstants;

/// This many parts are evaluated, which ends any circle of constants.
const MAX_STEPS: usize = 100;
/// These functions and methods leave a path as it is, for our purpose.
const SAME_PATH: [&str; 8] = [
    "str", "fspath", "abspath", "realpath", "normpath", "resolve", "absolute", "as_posix",
];

/// Returns `None` unless the source settles the path. `module` is the file that holds the code.
pub fn path_of(
    expression: &Expr,
    module: &Path,
    constants: &PythonConstants<'_>,
) -> Option<PathBuf> {
    let mut evaluator = Evaluator {
        module,
        constants,
        steps_left: MAX_STEPS,
    };
    evaluator.path(expression)
}

struct Evaluator<'e, 'a> {
    module: &'e Path,
    constants: &'e PythonConstants<'a>,
    steps_left: usize,
}

impl Evaluator<'_, '_> {
    fn path(&mut self, expression: &Expr) -> Option<PathBuf> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if let Some(text) = self.constants.value(expression) {
            return Some(text.into());
        }
        match expression {
            Expr::Name(name) if name.id == "__file__" => Some(self.module.to_owned()),
            Expr::Name(name) => self.path(self.constants.expression(&name.id)?),
            Expr::BinOp(it) if it.op == Operator::Div => {
                Some(self.path(&it.left)?.join(self.path(&it.right)?))
            }
            Expr::Attribute(it) if &it.attr == "parent" => {
                Some(self.path(&it.value)?.parent()?.to_owned())
            }
            Expr::Subscript(it) => {
                let parents = it
                    .value
                    .as_attribute_expr()
                    .filter(|it| &it.attr == "parents")?;
                let level = it.slice.as_number_literal_expr()?.value.as_int()?.as_u8()?;
                Some(
                    self.path(&parents.value)?
                        .ancestors()
                        .nth(usize::from(level) + 1)?
                        .to_owned(),
                )
            }
            Expr::Call(call) => self.call(call),
            _ => None,
        }
    }

    fn call(&mut self, call: &ExprCall) -> Option<PathBuf> {
        let function = last_name(&call.func)?;
        // In `os.path.join(..)` the owner is a module, and in `HERE.joinpath(..)` a path.
        let owner = call.func.as_attribute_expr().map(|it| &*it.value);
        let is_module = |it: &&Expr| matches!(last_name(it), Some("os" | "path" | "pathlib"));
        let owner = owner.filter(|it| !is_module(it));
        let parts = owner.into_iter().chain(&call.arguments.args);
        let path: PathBuf = parts.map(|part| self.path(part)).collect::<Option<_>>()?;
        match (function, owner) {
            ("dirname", None) => Some(path.parent()?.to_owned()),
            ("Path" | "PurePath" | "join", None) | ("joinpath", Some(_)) => Some(path),
            _ => SAME_PATH.contains(&function).then_some(path),
        }
    }
}

#[test]
fn paths_are_built_as_python_builds_them() {
    for (code, want) in [
        ("'a' + '.feature'", Some("a.feature")),
        (
            "str(Path(__file__).resolve().parent / 'f')",
            Some("/p/tests/f"),
        ),
        (
            "os.path.join(os.path.dirname(__file__), 'f', 'g')",
            Some("/p/tests/f/g"),
        ),
        ("(HERE / 'f').as_posix()", Some("/p/f")),
        ("HERE.joinpath('f')", Some("/p/f")),
        ("find('f')", None),
        ("CIRCLE", None),
    ] {
        let text = format!("HERE = Path(__file__).parents[1]\nCIRCLE = CIRCLE / 'a'\n{code}\n");
        let tree = gw_python::Tree::parse(&text).unwrap();
        let nodes = gw_python::Nodes::of(&tree);
        let constants = PythonConstants::of([&nodes], None);
        let expression = &tree.body()[2].as_expr_stmt().unwrap().value;
        let path = path_of(expression, Path::new("/p/tests/t.py"), &constants);
        assert_eq!(path, want.map(PathBuf::from), "{code}");
    }
}
