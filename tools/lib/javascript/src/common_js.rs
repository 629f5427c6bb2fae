//! Reads `require` and `module.exports`, as far as they stand at the top of a module in a plain form.

use std::collections::BTreeSet;

use oxc_ast::ast::{
    AssignmentExpression, BindingPattern, Expression, ObjectPropertyKind, Statement,
};
use oxc_semantic::Semantic;

use crate::module::Import;

pub(crate) fn requires(
    statement: &Statement<'_>,
    semantic: &Semantic<'_>,
    line_of: &dyn Fn(u32) -> usize,
) -> Vec<Import> {
    let import = |expression: &Expression<'_>, names| {
        let Expression::CallExpression(call) = expression else {
            return None;
        };
        let source = call.common_js_require()?;
        Some(Import {
            specifier: source.value.to_string(),
            line: line_of(source.span.start),
            names,
            is_only_for_types: false,
            is_reexport_of_all: false,
        })
    };
    match statement {
        Statement::ExpressionStatement(it) => Vec::from_iter(import(&it.expression, Vec::new())),
        Statement::VariableDeclaration(it) => {
            let declarators = it.declarations.iter();
            let imports = declarators
                .filter_map(|it| import(it.init.as_ref()?, names_used(&it.id, semantic)));
            imports.collect()
        }
        _ => Vec::new(),
    }
}

fn names_used(pattern: &BindingPattern<'_>, semantic: &Semantic<'_>) -> Vec<String> {
    let BindingPattern::ObjectPattern(object) = pattern else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for property in &object.properties {
        if let BindingPattern::BindingIdentifier(local) = &property.value
            && !semantic.scoping().symbol_is_unused(local.symbol_id())
        {
            names.extend(property.key.static_name().map(String::from));
        }
    }
    names
}

/// Returns `None` if the module uses `module` or `exports` in any way that is not read here.
pub(crate) fn exports(body: &[Statement<'_>], semantic: &Semantic<'_>) -> Option<BTreeSet<String>> {
    let assignments = body.iter().filter_map(|statement| match statement {
        Statement::ExpressionStatement(it) => match &it.expression {
            Expression::AssignmentExpression(assignment) => names_exported_by(assignment),
            _ => None,
        },
        _ => None,
    });
    let assignments: Vec<Vec<String>> = assignments.collect();
    let globals = semantic.scoping().root_unresolved_references().iter();
    let of_exports = globals.filter(|(name, _)| matches!(name.as_str(), "module" | "exports"));
    let uses: usize = of_exports.map(|(_, references)| references.len()).sum();
    (uses == assignments.len()).then(|| assignments.into_iter().flatten().collect())
}

fn names_exported_by(assignment: &AssignmentExpression<'_>) -> Option<Vec<String>> {
    let target = assignment.left.as_member_expression()?;
    let owner = target.object();
    if owner.is_specific_id("exports") || owner.is_specific_member_access("module", "exports") {
        return Some(vec![target.static_property_name()?.to_string()]);
    }
    let Expression::ObjectExpression(object) = &assignment.right else {
        return None;
    };
    let name_of = |property: &ObjectPropertyKind<'_>| {
        Some(property.as_property()?.key.static_name()?.into_owned())
    };
    let names: Option<_> = object.properties.iter().map(name_of).collect();
    names.filter(|_| target.is_specific_member_access("module", "exports"))
}
