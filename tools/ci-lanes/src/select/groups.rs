//! The filter groups of all of a workflow's filter steps, as one numbered list.

use anyhow::Result;
use gw_routing::{ChangeType, Matcher, Routing};

/// One filter group, and what a change makes of it.
#[derive(Clone)]
pub struct Group<'a> {
    /// The index of the filter step that defines it.
    pub step: usize,
    pub name: &'a str,
    /// The indices of the changed files that it holds.
    pub files: Vec<usize>,
    /// The value of its output. Doubt makes that true even if the group holds no changed file.
    pub is_triggered: bool,
}

/// Finds the groups that hold a path.
pub struct GroupMatcher<'a> {
    steps: Vec<StepMatcher>,
    /// The name of each group, by its number.
    names: Vec<&'a str>,
}

struct StepMatcher {
    matcher: Matcher,
    /// The number of the step's first group. Its others follow.
    first_group: usize,
}

impl<'a> GroupMatcher<'a> {
    pub fn new(routing: &'a Routing) -> Result<Self> {
        let mut steps = Vec::new();
        let mut names = Vec::new();
        for step in &routing.steps {
            steps.push(StepMatcher {
                matcher: Matcher::new(&step.filters)?,
                first_group: names.len(),
            });
            names.extend(step.filters.groups.iter().map(|group| group.name.as_str()));
        }
        Ok(Self { steps, names })
    }

    pub fn has_filters(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn name(&self, group: usize) -> &'a str {
        self.names[group]
    }

    /// Returns the numbers of the groups.
    pub fn groups_of(&self, path: &str, change_type: ChangeType) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for step in &self.steps {
            for group in step.matcher.groups_of(path, change_type)? {
                found.push(step.first_group + group);
            }
        }
        Ok(found)
    }
}

/// Every group with no file in it yet, in the order of their numbers.
pub fn empty_groups(routing: &Routing) -> Vec<Group<'_>> {
    let mut groups = Vec::new();
    for (index, step) in routing.steps.iter().enumerate() {
        for group in &step.filters.groups {
            groups.push(Group {
                step: index,
                name: &group.name,
                files: Vec::new(),
                is_triggered: false,
            });
        }
    }
    groups
}

/// Joins the groups that several steps define under one name.
pub fn joined_by_name<'a>(groups: &[Group<'a>]) -> Vec<Group<'a>> {
    let mut joined: Vec<Group<'a>> = Vec::new();
    for group in groups {
        let Some(namesake) = joined.iter_mut().find(|known| known.name == group.name) else {
            joined.push(group.clone());
            continue;
        };
        namesake.is_triggered |= group.is_triggered;
        namesake.files.extend(&group.files);
        namesake.files.sort_unstable();
        namesake.files.dedup();
    }
    joined
}
