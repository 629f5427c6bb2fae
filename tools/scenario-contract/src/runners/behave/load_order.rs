//! An imported module runs on the spot, once, with the matcher that is then in use. This works out
//! the order of the definitions, and the matcher of each.

use super::step_module::StepModule;
use crate::definitions::{Definition, Presence, Syntax};
use crate::python::Modules;
use crate::runner::Runner;

/// The lines of a module, from `first_line` on, that run with no import or switch between them.
struct Stretch {
    first_line: usize,
    /// Its place among all the stretches, in the order in which they run.
    turn: usize,
    matcher: Option<Syntax>,
    presence: Presence,
}

enum Event {
    Import(usize),
    Switch(Option<Syntax>),
    /// The module with this id goes on at this line.
    Resume {
        id: usize,
        line: usize,
    },
}

/// Plays the loading through. For a matcher, `None` is behave's own default.
#[derive(Default)]
pub(super) struct Loader {
    /// The stretches of each module that has run.
    stretches: Vec<Vec<Stretch>>,
    turns: usize,
    matcher: Option<Syntax>,
    default_matcher: Option<Syntax>,
}

impl Loader {
    pub fn has_run(&self, id: usize) -> bool {
        self.stretches
            .get(id)
            .is_some_and(|stretches| !stretches.is_empty())
    }

    pub fn run_all(&mut self, modules: &Modules<StepModule>, ids: &[usize], presence: Presence) {
        self.stretches.resize_with(modules.all.len(), Vec::new);
        for &id in ids {
            if !self.has_run(id) {
                self.matcher = self.default_matcher;
                self.run(modules, id, presence);
            }
        }
    }

    fn run(&mut self, modules: &Modules<StepModule>, id: usize, presence: Presence) {
        let mut pending = vec![Event::Import(id)];
        while let Some(event) = pending.pop() {
            match event {
                Event::Switch(matcher) => self.matcher = matcher.or(self.default_matcher),
                Event::Resume { id, line } => {
                    self.turns += 1;
                    self.stretches[id].push(Stretch {
                        first_line: line,
                        turn: self.turns,
                        matcher: self.matcher,
                        presence,
                    });
                }
                Event::Import(id) if self.has_run(id) => {}
                Event::Import(id) => {
                    let module = &modules.all[id];
                    let switches = module.facts.switches.iter();
                    let mut events: Vec<_> = switches
                        .map(|&(line, matcher)| (line, Event::Switch(matcher)))
                        .collect();
                    for link in &module.links {
                        events.extend(
                            link.targets
                                .iter()
                                .map(|&target| (link.import.line, Event::Import(target))),
                        );
                    }
                    events.sort_by_key(|(line, _)| *line);
                    for (line, event) in events.into_iter().rev() {
                        pending.extend([Event::Resume { id, line }, event]);
                    }
                    pending.push(Event::Resume { id, line: 0 });
                }
            }
        }
    }

    /// Makes the matcher that is in use the one that each later file starts with.
    pub fn keep_matcher(&mut self) {
        self.default_matcher = self.matcher;
    }

    /// Gives each definition its matcher and presence, and sorts them in the order of loading.
    pub fn settle(&self, definitions: &mut [Definition], module_of: impl Fn(&Definition) -> usize) {
        let stretch_of = |definition: &Definition| {
            let stretches = self.stretches.get(module_of(definition))?;
            let begun = stretches.partition_point(|stretch| stretch.first_line <= definition.line);
            stretches.get(begun.checked_sub(1)?)
        };
        for definition in definitions
            .iter_mut()
            .filter(|definition| definition.runner == Runner::Behave)
        {
            match stretch_of(definition) {
                Some(stretch) => {
                    definition.syntax = stretch.matcher.unwrap_or(Syntax::Parse);
                    if stretch.presence == Presence::Possible {
                        definition.presence = Presence::Possible;
                    }
                }
                None => definition.presence = Presence::Never,
            }
        }
        definitions.sort_by_cached_key(|definition| {
            stretch_of(definition).map_or(usize::MAX, |stretch| stretch.turn)
        });
    }
}
