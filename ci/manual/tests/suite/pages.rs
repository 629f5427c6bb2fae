//! The manual's pages, and the links between them.

use std::collections::BTreeMap;
use std::path::Path;

use gw_project::RepoPath;
use gw_testkit::{data, read};
use regex::Regex;

/// The text of each page, by its path.
pub fn all() -> BTreeMap<String, String> {
    let mut paths = Vec::from(["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(String::from));
    for folder in ["docs", "docs/guides"] {
        for entry in std::fs::read_dir(data(folder)).unwrap() {
            paths.push(format!("{folder}/{}", entry.unwrap().file_name().display()));
        }
    }
    paths.retain(|path| path.ends_with(".md"));
    paths
        .into_iter()
        .map(|path| (path.clone(), read(&path)))
        .collect()
}

/// The fragment that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .replace(' ', "-");
    words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

#[test]
fn every_link_leads_to_a_heading_or_a_file_and_every_page_is_linked() {
    let pages = all();
    let mut unlinked = Vec::from_iter(pages.keys().filter(|path| *path != "README.md"));
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for (page, text) in &pages {
        for found in link.captures_iter(text) {
            let target = match &found[1] {
                "" => page.clone(),
                relative => RepoPath::new(page).parent().join(relative),
            };
            if Path::new(&target).extension().is_none_or(|it| it != "md") {
                data(&target);
                continue;
            }
            let linked = pages
                .get(&target)
                .unwrap_or_else(|| panic!("{page}: no {target}"));
            unlinked.retain(|path| **path != target);
            if let Some(fragment) = found.get(2) {
                let mut headings = linked.lines().filter(|line| line.starts_with('#'));
                let exists = headings.any(|heading| anchor(heading) == fragment.as_str());
                assert!(exists, "{page}: {target} has no #{}", fragment.as_str());
            }
        }
    }
    assert!(unlinked.is_empty(), "nothing links to {unlinked:?}");
}

#[test]
fn one_page_names_the_repository() {
    let naming = all()
        .into_iter()
        .filter(|(_, text)| text.contains("your-org"));
    let counts =
        Vec::from_iter(naming.map(|(page, text)| (page, text.matches("your-org").count())));
    assert_eq!(counts, [("docs/install.md".to_owned(), 1)]);
}
