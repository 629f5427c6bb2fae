//! Collects the names that one module defines, imports and mentions.

use proc_macro2::{Spacing, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, ImplItem, Item, Meta, UseTree, Visibility};

use super::module::{Binding, Import, Module, Path};

pub fn read_module(file: &str, items: &[Item]) -> Module {
    let mut module = Module {
        file: file.to_owned(),
        ..Module::default()
    };
    for item in items {
        // A child module is read on its own.
        if matches!(item, Item::Mod(_)) || is_test_only(attributes_of(item)) {
            continue;
        }
        module.defines.extend(name_of(item).map(Ident::to_string));
        module.visit_item(item);
    }
    module
}

pub fn is_test_only(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        _ => false,
    })
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        // A leading `::` names another crate.
        if item.leading_colon.is_none() && !is_test_only(&item.attrs) {
            let is_reexport = !matches!(item.vis, Visibility::Inherited);
            self.add_imports(&item.tree, Path::new(), is_reexport);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        let is_exempt = match item {
            ImplItem::Const(item) => is_test_only(&item.attrs),
            ImplItem::Fn(item) => is_test_only(&item.attrs),
            _ => false,
        };
        if !is_exempt {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            let names = path.segments.iter().map(|part| part.ident.to_string());
            self.mentions.insert(names.collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_paths_in(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.add_paths_in(list.tokens.clone());
        // Serde and schemars take paths as strings, as in `with = "crate::hex"`.
        for token in list.tokens.clone() {
            if let Ok(text) = syn::parse2::<syn::LitStr>(token.into())
                && let Ok(path) = text.parse::<syn::Path>()
                && path.segments.len() > 1
            {
                self.visit_path(&path);
            }
        }
    }

    /// The path in `pub(in crate::a)` uses nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

impl Module {
    fn add_imports(&mut self, tree: &UseTree, mut path: Path, is_reexport: bool) {
        let binds = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_imports(&step.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_imports(tree, path.clone(), is_reexport);
                }
                return;
            }
            UseTree::Glob(_) => Binding::Glob,
            UseTree::Name(leaf) => {
                if leaf.ident != "self" {
                    path.push(leaf.ident.to_string());
                }
                Binding::Name(path.last().cloned().unwrap_or_default())
            }
            UseTree::Rename(leaf) => {
                path.push(leaf.ident.to_string());
                Binding::Name(leaf.rename.to_string())
            }
        };
        self.imports.push(Import {
            path,
            binds,
            is_reexport,
        });
    }

    /// A macro's input has no grammar, so any names that `::` joins are taken for a path.
    fn add_paths_in(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut path = Path::new();
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.add_paths_in(group.stream()),
                TokenTree::Ident(name) => {
                    path.push(name.to_string());
                    if !continues_path(&tokens[index + 1..]) {
                        self.mentions.insert(std::mem::take(&mut path));
                    }
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
    }
}

fn continues_path(rest: &[TokenTree]) -> bool {
    let [
        TokenTree::Punct(first),
        TokenTree::Punct(second),
        TokenTree::Ident(_),
        ..,
    ] = rest
    else {
        return false;
    };
    first.as_char() == ':' && first.spacing() == Spacing::Joint && second.as_char() == ':'
}

fn name_of(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

fn attributes_of(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Union(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}
