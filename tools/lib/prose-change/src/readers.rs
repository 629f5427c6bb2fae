//! Takes the verdict of prose back from each docstring and document that something else reads.
//!
//! The project's Python is searched, and a test map adds what it has seen. A map clears nothing, since
//! it does not know the code that was written after it, or that its tests did not reach.

use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use gw_changes::{Head, Objects, Repo};
use gw_impact::TestMap;
use gw_project::{Basis, Project, RepoPath, Role};
use gw_prose::{DocstringReaders, MAX_SOURCE_BYTES, Reason, Refusal};
use gw_python::{Nodes, ScopeKind, Source, Tree};
use rayon::prelude::*;

use crate::document_readers::{OPTIONS_THAT_RUN_EXAMPLES, PathsInCode};
use crate::other_readers::OtherReader;
use crate::verdict::{FileVerdict, Kind};

/// Each thread starts a git process, which fewer files than this do not repay.
const FILES_PER_THREAD: usize = 10;
/// The large files tend to lie together, so a thread that is done takes another share.
const SHARES_PER_THREAD: usize = 4;

/// `project` is the repository at `head`.
pub fn refuse_what_is_read<'v>(
    files: impl Iterator<Item = &'v mut FileVerdict>,
    repo: &Repo,
    head: &Head,
    project: &Project<'_>,
) {
    let in_question: Vec<_> = files
        .filter(|it| it.kind == Kind::Doc || !it.docstrings.is_empty())
        .collect();
    if in_question.is_empty() {
        return;
    }
    // The first two mostly wait for git.
    let ((paths, map), search) = rayon::join(
        || rayon::join(|| project.tree().all_files(repo), || test_map(repo)),
        || Search::new(in_question.iter().map(|it| &**it)),
    );
    let readers = match paths {
        Ok(paths) => search.through(paths, repo, head, project),
        Err(_) => Readers::of_unreadable_file("a file that git cannot list"),
    };
    for file in in_question {
        let path = file.path.to_string();
        if file.kind == Kind::Doc {
            if let Some(why) =
                readers.why_document_is_read(RepoPath::new(&path), project, map.as_ref())
            {
                *file = FileVerdict::new(
                    file.path.as_bstr(),
                    Kind::Other,
                    Refusal::of_file(Reason::RuntimeDoc, why),
                );
            }
        } else if let Some(refusal) = readers.refusal_of_docstrings(&path, file, map.as_ref()) {
            *file = FileVerdict::new(file.path.as_bstr(), Kind::Code, refusal);
        }
    }
}

/// A map that cannot be read has seen nothing.
fn test_map(repo: &Repo) -> Option<TestMap> {
    let file = repo.common_directory().ok()?.join("gatewright/test-map");
    TestMap::from_bytes(&std::fs::read(file).ok()?).ok()
}

/// The last part of the name under which a file is imported.
fn module_name(path: RepoPath<'_>) -> &str {
    if path.stem() == "__init__" {
        path.parent().name()
    } else {
        path.stem()
    }
}

/// The words that a file must have in order to matter, so that the others need not be parsed.
struct Search {
    of_docstrings: Words,
    of_documents: Words,
    documents: Vec<String>,
}

struct Words(Option<AhoCorasick>);

impl Words {
    fn are_in(&self, source: &[u8], counts: impl Fn(&[u8], &[u8]) -> bool) -> bool {
        // Without a searcher, any file may have them.
        self.0.as_ref().is_none_or(|words| {
            words
                .find_overlapping_iter(source)
                .any(|it| counts(&source[..it.start()], &source[it.end()..]))
        })
    }
}

fn is_in_word(byte: Option<&u8>) -> bool {
    byte.is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_')
}

impl Search {
    fn new<'v>(files: impl Iterator<Item = &'v FileVerdict>) -> Self {
        let (mut of_docstrings, mut of_documents) = (BTreeSet::new(), BTreeSet::new());
        let mut documents = Vec::new();
        for file in files {
            let path = file.path.to_string();
            let path = RepoPath::new(&path);
            if file.kind == Kind::Doc {
                of_documents.extend(path.as_str().split('/').map(String::from));
                documents.push(path.as_str().to_owned());
                of_documents.insert(format!(".{}", path.extension()));
            } else {
                of_docstrings.extend(
                    file.docstrings
                        .iter()
                        .map(|it| it.name.clone())
                        .filter(|it| !it.is_empty()),
                );
                of_docstrings.insert(module_name(path).to_owned());
            }
        }
        if !of_docstrings.is_empty() {
            of_docstrings.extend(DocstringReaders::telling_words().map(String::from));
        }
        Self {
            of_docstrings: Words(AhoCorasick::new(of_docstrings).ok()),
            of_documents: Words(AhoCorasick::new(of_documents).ok()),
            documents,
        }
    }

    fn through(
        &self,
        mut paths: Vec<String>,
        repo: &Repo,
        head: &Head,
        project: &Project<'_>,
    ) -> Readers {
        let may_use_a_document = |path: &str| {
            !self.documents.is_empty() && OtherReader::of(RepoPath::new(path), project).is_some()
        };
        paths.retain(|path| path.ends_with(".py") || may_use_a_document(path));
        let share = paths
            .len()
            .div_ceil(SHARES_PER_THREAD * rayon::current_num_threads())
            .max(FILES_PER_THREAD);
        let shares = paths.par_chunks(share).map(|paths| {
            let mut objects = Objects::new(repo);
            let of_file =
                |path: &String| match objects.read_at(head, path.as_str().into(), MAX_SOURCE_BYTES)
                {
                    Ok(source) => self.in_any_file(path, &source, project),
                    Err(_) if !path.ends_with(".py") => Readers::default(),
                    Err(_) => Readers::of_unreadable_file(path),
                };
            gw_python::with_stack_for_trees(|| {
                paths
                    .iter()
                    .map(of_file)
                    .fold(Readers::default(), Readers::with)
            })
        });
        shares
            .reduce(Readers::default, Readers::with)
            .with_imported_scripts()
    }

    fn in_any_file(&self, path: &str, source: &[u8], project: &Project<'_>) -> Readers {
        let file = RepoPath::new(path);
        let mut readers = Readers::default();
        if path.ends_with(".py") {
            let own = self.in_python(path, source);
            if runs_with_the_tests(file, project) {
                readers = own;
                readers.imported.extend(imported_words(source));
            } else {
                readers.of_scripts.push((file.stem().into(), own));
            }
        }
        if !self.documents.is_empty()
            && let Some(reader) = OtherReader::of(file, project)
        {
            let text = source.to_str_lossy();
            let used = self
                .documents
                .iter()
                .filter(|it| reader.may_use(&text, RepoPath::new(it)));
            readers
                .used_documents
                .extend(used.map(|it| (it.clone(), path.to_owned())));
        }
        readers
    }

    fn in_python(&self, path: &str, source: &[u8]) -> Readers {
        // A definition of a name is no use of it.
        let is_use = |before: &[u8], after: &[u8]| {
            !is_in_word(before.last()) && !is_in_word(after.first()) && !before.ends_with(b"def ")
        };
        let is_in_path =
            |_: &[u8], after: &[u8]| after.first().is_some_and(|it| b"'\"/\\ ".contains(it));
        let for_docstrings = self.of_docstrings.are_in(source, is_use);
        let for_documents = self.of_documents.are_in(source, is_in_path);
        if !(for_docstrings || for_documents) {
            return Readers::default();
        }
        // Python cannot run a file that it cannot parse, so such a file reads nothing.
        let read = |source: Source<'_>| {
            let tree = Tree::parse(&source.text)?;
            let nodes = Nodes::of(&tree);
            Ok(Readers {
                of_docstrings: if for_docstrings {
                    DocstringReaders::of_file(path, &nodes)
                } else {
                    DocstringReaders::default()
                },
                of_documents: Vec::from_iter(for_documents.then(|| PathsInCode::of(path, &nodes))),
                ..Readers::default()
            })
        };
        match Source::decode(source).and_then(read) {
            Ok(readers) => readers,
            Err(error) if error.kind == gw_python::ErrorKind::Syntax => Readers::default(),
            Err(_) => Readers::of_unreadable_file(path),
        }
    }
}

/// The words of a module's import statements, which are found without parsing it.
fn imported_words(source: &[u8]) -> Vec<String> {
    let mut words = Vec::new();
    for at in source.find_iter("import ") {
        let start = source[..at].rfind_byte(b'\n').map_or(0, |end| end + 1);
        let line = source[start..].lines().next().unwrap_or_default();
        words.extend(
            line.fields_with(|letter| !letter.is_alphanumeric() && letter != '_')
                .map(|word| word.to_str_lossy().into_owned()),
        );
    }
    words
}

/// A script that builds the manual or the package reads docstrings and documents in a lane of its own.
fn runs_with_the_tests(path: RepoPath<'_>, project: &Project<'_>) -> bool {
    let file = project.classify(path);
    file.role.is_source_or_tests()
        || (file.role, file.basis) == (Role::Other, Basis::Unknown)
        || path.name() == "conftest.py"
}

#[derive(Default)]
struct Readers {
    of_docstrings: DocstringReaders,
    of_documents: Vec<PathsInCode>,
    /// Each document that a file in another language uses, with that file.
    used_documents: Vec<(String, String)>,
    /// What each script reads, by the name of its module. That counts only if the product or a test imports it.
    of_scripts: Vec<(String, Readers)>,
    imported: HashSet<String>,
    unreadable: Option<String>,
}

impl Readers {
    fn of_unreadable_file(path: &str) -> Self {
        Self {
            of_docstrings: DocstringReaders::of_unreadable_file(path),
            unreadable: Some(path.into()),
            ..Self::default()
        }
    }

    fn with(mut self, other: Self) -> Self {
        self.of_docstrings.absorb(other.of_docstrings);
        self.of_documents.extend(other.of_documents);
        self.used_documents.extend(other.used_documents);
        self.of_scripts.extend(other.of_scripts);
        self.imported.extend(other.imported);
        self.unreadable = self.unreadable.or(other.unreadable);
        self
    }

    fn with_imported_scripts(mut self) -> Self {
        for (name, script) in std::mem::take(&mut self.of_scripts) {
            if self.imported.contains(&name) {
                self = self.with(script);
            }
        }
        self
    }

    fn why_document_is_read(
        &self,
        path: RepoPath<'_>,
        project: &Project<'_>,
        map: Option<&TestMap>,
    ) -> Option<String> {
        if map.is_some_and(|map| map.has_seen_read(path.as_str())) {
            return Some("the test map shows that a test reads this document".into());
        }
        let options = project.pytest_addopts(RepoPath::ROOT);
        let option = options
            .iter()
            .find(|it| OPTIONS_THAT_RUN_EXAMPLES.contains(&it.as_str()));
        if let Some(option) = option.filter(|_| path.extension() == "md") {
            return Some(format!("pytest runs its examples, for `{option}`"));
        }
        if let Some((_, reader)) = self
            .used_documents
            .iter()
            .find(|(document, _)| document == path.as_str())
        {
            return Some(format!("{reader} may use this document"));
        }
        if let Some(reader) = self.of_documents.iter().find(|it| it.may_open(path)) {
            return Some(format!("{} may open this document", reader.module));
        }
        Some(format!(
            "{} cannot be read, and may open this document",
            self.unreadable.as_ref()?
        ))
    }

    fn refusal_of_docstrings(
        &self,
        path: &str,
        file: &FileVerdict,
        map: Option<&TestMap>,
    ) -> Option<Refusal> {
        let seen = map
            .map(|map| map.docstrings_seen_read(path))
            .unwrap_or_default();
        file.docstrings.iter().find_map(|docstring| {
            let by_map = seen
                .contains(&docstring.name)
                .then(|| "the test map shows that a test reads it".into());
            let why = by_map.or_else(|| {
                self.of_docstrings
                    .why_read(docstring, module_name(RepoPath::new(path)), path)
            })?;
            let owner = match docstring.kind {
                ScopeKind::Module => "the module".into(),
                ScopeKind::Class | ScopeKind::Function => format!("`{}`", docstring.name),
            };
            let message = format!("the docstring of {owner} may be read at run time: {why}");
            Some(Refusal::at(
                Reason::RuntimeDocstring,
                docstring.line,
                message,
            ))
        })
    }
}
