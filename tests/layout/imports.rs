//! Which file of the crate uses which, read from the sources.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, UseTree, Visibility};

/// A path from the crate's root, such as `["engine", "registry", "commit"]`.
pub type Name = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub text: String,
    /// The paths that it mentions, as written.
    paths: Vec<Name>,
    /// What it passes on with `pub use`, by the name that it gives.
    exports: BTreeMap<String, Name>,
}

pub struct Crate(pub BTreeMap<Name, Module>);

impl Crate {
    /// Every module under `src`, less the tests.
    pub fn read() -> Self {
        let mut sources = Vec::new();
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut open = vec![root.clone()];
        while let Some(path) = open.pop() {
            if path.is_dir() {
                open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else if let Some(name) = path.to_str().unwrap().strip_suffix(".rs") {
                let name = Path::new(name).strip_prefix(&root).unwrap().iter();
                let name: Vec<_> = name.map(|part| part.to_str().unwrap()).collect();
                if !name.contains(&"tests") {
                    sources.push((name.join("/"), std::fs::read_to_string(&path).unwrap()));
                }
            }
        }
        Self::of(sources)
    }

    /// Each source is named as `engine/mod` is.
    pub fn of(sources: impl IntoIterator<Item = (impl AsRef<str>, impl Into<String>)>) -> Self {
        let modules = sources.into_iter().map(|(name, text)| {
            let name = name.as_ref().split('/').filter(|part| !["mod", "lib"].contains(part));
            let mut module = Module { text: text.into(), ..Module::default() };
            module.visit_file(&syn::parse_file(&module.text).unwrap());
            (name.map(String::from).collect(), module)
        });
        Self(modules.collect())
    }

    /// Each module, with what it uses: the module that defines it, or else its path in another crate.
    pub fn imports(&self) -> BTreeSet<(&Name, Name)> {
        let all = self.0.iter().flat_map(|(from, module)| {
            // Passing on a child's item is no use of it.
            let passed_on = module.exports.values().map(|path| self.resolve(from, path));
            let used = module.paths.iter().map(|path| self.resolve(from, path));
            used.chain(passed_on.filter(|to| !to.starts_with(from))).map(move |to| (from, to))
        });
        all.filter(|(from, to)| *from != to).collect()
    }

    fn resolve(&self, from: &Name, path: &[String]) -> Name {
        let mut at = from.clone();
        for (depth, part) in path.iter().enumerate() {
            let child = [at.as_slice(), std::slice::from_ref(part)].concat();
            match part.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ => match self.0[&at].exports.get(part) {
                    Some(export) if export.len() > 1 => {
                        return self.resolve(&at, &[export, &path[depth + 1..]].concat());
                    }
                    _ if depth == 0 => return path.into(),
                    _ => break,
                },
            }
        }
        at
    }
}

fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<(String, Name)> {
    let with = |part: &syn::Ident| [prefix, &[part.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        UseTree::Name(name) => vec![(name.ident.to_string(), with(&name.ident))],
        UseTree::Rename(name) => vec![(name.rename.to_string(), with(&name.ident))],
        UseTree::Glob(_) => vec![("*".into(), prefix.into())],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| leaves(tree, prefix)).collect(),
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let leaves = leaves(&item.tree, &[]);
        match item.vis {
            Visibility::Inherited => self.paths.extend(leaves.into_iter().map(|(_, path)| path)),
            _ => self.exports.extend(leaves),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let parts: Name = path.segments.iter().map(|part| part.ident.to_string()).collect();
        // A lone word in lower case is a variable, though a module may have that name too.
        if parts.len() > 1 || parts[0].starts_with(char::is_uppercase) {
            self.paths.push(parts);
        }
        visit::visit_path(self, path);
    }

    /// The paths inside a macro that start from the crate's root or from a parent.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
        let paths = words.filter(|word| word.starts_with("crate::") || word.starts_with("super::"));
        self.paths.extend(paths.map(|path| path.split("::").map(String::from).collect()));
        visit::visit_macro(self, call);
    }

    /// A module inside a file is its tests, or generated.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
    fn visit_attribute(&mut self, _: &Attribute) {}
    fn visit_visibility(&mut self, _: &Visibility) {}
}
