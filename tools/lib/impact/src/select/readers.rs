//! Leads from a slot that differs to the nodes of those who can read it.

use std::collections::{BTreeSet, HashMap, HashSet};

use gw_python::Kind;

use crate::map::{PytestRole, TestMap};
use crate::memory::{Memory, Namespace, ORDER, Place, PlaceKind, Reading, Slot};
use crate::node::{ANY_MODULE, AS_VALUE, FileId, Node, Unnamed};
use crate::reason::{Cause, ReachesAll};
use crate::select::model::Seeds;
use crate::targets::Target;
use crate::unusable::Unusable;

/// The recorded snapshot of one session, beside the head's.
pub struct Readers<'a> {
    pub map: &'a TestMap,
    pub recorded: HashMap<&'a Place, &'a Namespace>,
    pub head: HashMap<&'a Place, &'a Namespace>,
    /// For each of the project's modules and classes, the slots that hold it on either side.
    holders: HashMap<&'a Place, BTreeSet<(&'a Place, &'a str)>>,
    by_value: HashMap<u64, Vec<(&'a Place, &'a str)>>,
    done: HashSet<(Place, String)>,
    /// The classes that differ for all their users.
    changed_classes: HashSet<Place>,
    changed_modules: HashSet<Place>,
    access_by_module: HashMap<FileId, Access>,
    /// The nodes of each file's functions, by their qualified names.
    functions_by_file: HashMap<FileId, HashMap<String, Vec<Node>>>,
}

/// How code gets at the names of one module.
#[derive(Clone)]
struct Access {
    /// The names that stand for the module.
    aliases: BTreeSet<String>,
    /// Whether the module is handed around, so that any attribute may be one of its names.
    is_handed_around: bool,
}

impl<'a> Readers<'a> {
    pub fn new(map: &'a TestMap, recorded: &'a Memory, head: &'a Memory) -> Self {
        let mut holders: HashMap<_, BTreeSet<_>> = HashMap::new();
        for memory in [recorded, head] {
            for namespace in &memory.namespaces {
                for (name, slot) in &namespace.slots {
                    let held = slot
                        .holds
                        .iter()
                        .filter_map(|at| memory.namespaces.get(*at as usize));
                    for held in held {
                        let of_held = holders.entry(&held.place).or_default();
                        of_held.insert((&namespace.place, name.as_str()));
                    }
                }
            }
        }
        let mut by_value: HashMap<_, Vec<_>> = HashMap::new();
        for namespace in recorded
            .namespaces
            .iter()
            .filter(|it| !it.place.is_shared_by_all())
        {
            for (name, slot) in &namespace.slots {
                let same = by_value.entry(slot.value).or_default();
                same.push((&namespace.place, name.as_str()));
            }
        }
        Self {
            by_value,
            map,
            recorded: recorded.by_place(),
            head: head.by_place(),
            holders,
            done: HashSet::new(),
            changed_classes: HashSet::new(),
            changed_modules: HashSet::new(),
            access_by_module: HashMap::new(),
            functions_by_file: HashMap::new(),
        }
    }

    /// The slot on each side that has it.
    pub fn versions(&self, place: &Place, name: &str) -> Vec<&'a Slot> {
        let namespaces = [self.recorded.get(place), self.head.get(place)];
        namespaces
            .into_iter()
            .flatten()
            .filter_map(|it| it.slots.get(name))
            .collect()
    }

    /// The project's recorded slots that have this hash.
    pub fn slots_with_value(&self, value: u64) -> Vec<(&'a Place, &'a str)> {
        self.by_value.get(&value).cloned().unwrap_or_default()
    }

    /// Adds the readers of this slot, and of all that differs with it.
    pub fn add(
        &mut self,
        seeds: &mut Seeds,
        place: &Place,
        name: &str,
        cause: &Cause,
    ) -> Result<(), Unusable> {
        let mut pending = vec![(place.clone(), name.to_owned(), cause.clone())];
        while let Some((place, name, own_cause)) = pending.pop() {
            if self.changed_classes.contains(&place)
                || !self.done.insert((place.clone(), name.clone()))
            {
                continue;
            }
            // C code can read a name that it is given as a text, as `attrgetter` and `str.format` do.
            // That shows only if it calls a function. Of any other value, all who have its owner may be readers.
            let code = self.code_of(&place, &name)?;
            let is_data = code.is_empty() && name != ORDER && self.was_there(&place, &name);
            // Whoever uses a plain function by itself, as Python does `__init__`, enters or inspects it.
            let versions = self.versions(&place, &name);
            let is_entered = !code.is_empty()
                && versions.len() == 2
                && versions.iter().all(|slot| slot.is_plain_function);
            seeds.add(code, &own_cause);
            match place.kind {
                PlaceKind::Module => {
                    self.add_global(seeds, &place, &name, is_data, &own_cause)?;
                    for (holder, name) in self.take_holders_of_globals(&place) {
                        let holder_name = holder.describe(name);
                        let through = format!("{cause}, and {holder_name} holds its globals");
                        pending.push((holder.clone(), name.to_owned(), through.into()));
                    }
                }
                PlaceKind::Class if self.is_observed(&place, &name) => {
                    self.add_observed(seeds, &place, &name, &own_cause);
                }
                PlaceKind::Class if is_entered => self.add_member(seeds, &place, &name, &own_cause),
                PlaceKind::Class if is_data || self.is_implicit(&place, &name) => {
                    let versions = [self.recorded.get(&place), self.head.get(&place)];
                    for class in versions.into_iter().flatten() {
                        seeds.add(class.as_subclass(), &own_cause);
                    }
                    for (holder, name) in self.holders.get(&place).into_iter().flatten() {
                        let through =
                            format!("{cause}, and {} holds its class", holder.describe(name));
                        pending.push(((*holder).clone(), (*name).to_owned(), through.into()));
                    }
                    self.changed_classes.insert(place);
                }
                PlaceKind::Class => self.add_member(seeds, &place, &name, &own_cause),
                PlaceKind::Fixtures => seeds.add([Node::Fixture(name)], &own_cause),
                PlaceKind::Descriptions => seeds.add([Node::Description(name)], &own_cause),
                PlaceKind::Tests => seeds.add_target(
                    Target {
                        file: place.home,
                        name,
                    },
                    &own_cause,
                ),
                PlaceKind::Library | PlaceKind::Process => {
                    seeds.reach_all(ReachesAll::SharedState(own_cause));
                }
            }
        }
        Ok(())
    }

    /// The project's slots that differ with any name of this module. It gives them only once.
    fn take_holders_of_globals(&mut self, module: &Place) -> Vec<(&'a Place, &'a str)> {
        if !self.changed_modules.insert(module.clone()) {
            return Vec::new();
        }
        let holders = self.holders.get(module).into_iter().flatten().copied();
        holders
            .filter(|(holder, name)| {
                let versions = self.versions(holder, name);
                !holder.is_shared_by_all() && versions.iter().any(|slot| slot.holds_globals)
            })
            .collect()
    }

    /// The nodes of the recorded functions that are defined under this name.
    fn code_of(&mut self, place: &Place, name: &str) -> Result<Vec<Node>, Unusable> {
        let (qualified, file) = match (place.kind, self.map.file_id(&place.home)) {
            (PlaceKind::Module, Some(file)) => (name.to_owned(), file),
            (PlaceKind::Class, Some(file)) => (format!("{}.{name}", place.class), file),
            _ => return Ok(Vec::new()),
        };
        if !self.functions_by_file.contains_key(&file) {
            let mut functions: HashMap<String, Vec<Node>> = HashMap::new();
            let outline = self.map.outline(file)?.unwrap_or_default();
            for (index, item) in outline.items.into_iter().enumerate() {
                if item.kind == Kind::Function {
                    let nodes = [Node::Code, Node::Signature].map(|node| node(file.item(index)));
                    functions.entry(item.name).or_default().extend(nodes);
                }
            }
            self.functions_by_file.insert(file, functions);
        }
        let functions = &self.functions_by_file[&file];
        Ok(functions.get(&qualified).cloned().unwrap_or_default())
    }

    fn was_there(&self, place: &Place, name: &str) -> bool {
        let namespace = self.recorded.get(place);
        namespace.is_some_and(|it| it.slots.contains_key(name))
    }

    fn is_observed(&self, place: &Place, name: &str) -> bool {
        let slot = self.recorded.get(place).and_then(|it| it.slots.get(name));
        slot.is_some_and(|it| it.reading == Reading::Observed)
    }

    fn add_observed(&self, seeds: &mut Seeds, place: &Place, name: &str, cause: &Cause) {
        let own_module = self.recorded.get(place).map(|it| it.module.as_str());
        for module in self.module_names(&place.home).chain(own_module) {
            let class = format!("{module}:{}", place.class);
            let description = Node::Description(format!("{class}.{name}"));
            seeds.add([description, Node::Members(class)], cause);
        }
    }

    fn is_implicit(&self, place: &Place, name: &str) -> bool {
        let was_there = self.was_there(place, name);
        self.versions(place, name)
            .iter()
            .any(|slot| match slot.reading {
                Reading::OnlyByName | Reading::Observed => false,
                Reading::Spelled => was_there,
                Reading::Overriding => !was_there,
                Reading::Sought => true,
            })
    }

    fn add_member(&self, seeds: &mut Seeds, place: &Place, name: &str, cause: &Cause) {
        seeds.add(
            [Node::Attribute(name.into()), Node::Any(Unnamed::Attribute)],
            cause,
        );
        let modules = self.module_names(&place.home);
        seeds.add(
            modules.map(|it| Node::Members(format!("{it}:{}", place.class))),
            cause,
        );
    }

    /// The names under which a file was loaded.
    pub fn module_names<'s>(&'s self, path: &'s str) -> impl Iterator<Item = &'a str> + 's {
        self.map.modules_of(path).map(|module| module.name.as_str())
    }

    fn add_global(
        &mut self,
        seeds: &mut Seeds,
        place: &Place,
        name: &str,
        is_data: bool,
        cause: &Cause,
    ) -> Result<(), Unusable> {
        let Some(file) = self.map.file_id(&place.home) else {
            return Ok(());
        };
        let access = self.access_to(file, place)?;
        let qualified = |second: &str| {
            let aliases = access.aliases.iter();
            Vec::from_iter(aliases.map(|alias| Node::Qualified(alias.clone(), second.into())))
        };
        seeds.add([Node::Name(file, name.into()), Node::Module(file)], cause);
        seeds.add(qualified(name), cause);
        let of_any_module = Node::Qualified(ANY_MODULE.into(), name.into());
        seeds.add([of_any_module, Node::Any(Unnamed::Global)], cause);
        if access.is_handed_around {
            seeds.add(
                [Node::Attribute(name.into()), Node::Any(Unnamed::Attribute)],
                cause,
            );
        }

        // A library that is given the module reads the settings that it knows in it.
        let versions = self.versions(place, name);
        let is_implicit = versions.is_empty() || self.is_implicit(place, name);
        let is_setting = !versions.iter().any(|slot| slot.holds_project) && name != "__all__";
        if is_setting && is_implicit {
            seeds.add(qualified(""), cause);
        } else if is_setting && is_data && !versions.iter().any(|slot| slot.is_module) {
            seeds.add(qualified(AS_VALUE), cause);
        }
        if name.starts_with("pytest_") && self.map.file(file)?.pytest_role == PytestRole::Plugin {
            seeds.add([Node::Session], cause);
        }
        Ok(())
    }

    fn access_to(&mut self, file: FileId, place: &Place) -> Result<Access, Unusable> {
        if let Some(known) = self.access_by_module.get(&file) {
            return Ok(known.clone());
        }
        let own_names = self
            .module_names(&place.home)
            .filter_map(|it| it.rsplit('.').next());
        let mut access = Access {
            aliases: own_names.map(String::from).collect(),
            is_handed_around: false,
        };
        for (holder, name) in self.holders.get(place).into_iter().flatten() {
            let is_alias = self
                .versions(holder, name)
                .iter()
                .all(|slot| slot.is_module);
            if is_alias && holder.kind == PlaceKind::Module {
                access.aliases.insert((*name).to_owned());
            } else {
                access.is_handed_around = true;
            }
        }
        for alias in &access.aliases {
            let itself = Node::Qualified(alias.clone(), String::new());
            access.is_handed_around |= self.map.graph.find(&itself)?.is_some();
        }
        self.access_by_module.insert(file, access.clone());
        Ok(access)
    }
}
