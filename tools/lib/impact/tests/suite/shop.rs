//! A small project, and a way to record and change it with no Python and no disk.

use std::collections::BTreeMap;

use gw_impact::{
    Content, Earlier, HeadMemory, Inputs, Installed, Memory, Needs, Origin, Outline, Package,
    Recording, Selection, Setup, SourceFile, State, Target, TestMap, TestResult, Version,
};
use gw_python::{Definitions, Fingerprint};
use serde_json::{Value, json};

pub const PRICES: &str = "\
RATE = 2
def gross(net):
    return net * RATE
def label(cents):
    return f'{cents} ct'
";
const TESTS: &str = "\
from price import gross, label
def test_gross(): assert gross(1)
def test_label(): assert label(1)
";

/// The text of each file, by its path.
#[derive(Clone)]
pub struct Files(BTreeMap<String, String>);

pub fn files() -> Files {
    let files = Files(BTreeMap::new());
    files
        .with("price.py", PRICES)
        .with("test_price.py", TESTS)
        .with("data/rates.txt", "2")
}

/// The trace of a test that enters itself and the function of the same name, with `more` facts.
pub fn test(name: &str, more: Value) -> Value {
    let (own_line, line) = if name == "test_gross" { (2, 2) } else { (3, 4) };
    let mut trace = json!({
        "actor": {"test": {"file": "test_price.py", "name": name}},
        "entered": {"test_price.py": [own_line], "price.py": [line]},
    });
    for (kind, facts) in more.as_object().unwrap() {
        trace[kind] = facts.clone();
    }
    trace
}

/// A recording in which the modules load, and each test among `traces` passes.
pub fn recording(traces: Vec<Value>) -> Recording {
    let loading = [
        json!({"actor": {"collection": "test_price.py"}, "loaded": ["test_price.py"]}),
        json!({"actor": {"load": {"file": "test_price.py", "line": 1}}, "imported": ["price"], "loaded": ["price.py"]}),
    ];
    let modules = ["price", "test_price"]
        .map(|name| json!({"file": format!("{name}.py"), "name": name, "package": ""}));
    let mut recording = Recording {
        traces: serde_json::from_value([&loading[..], &traces].concat().into()).unwrap(),
        processes: serde_json::from_value(json!([{"name": "one", "modules": modules}])).unwrap(),
        memory: vec![memory(json!({}))],
        ..Recording::default()
    };
    for target in recording.traces.iter().filter_map(|it| it.actor.as_test()) {
        recording.processes[0].order.push(target.clone());
        recording.results.push(TestResult {
            target: target.clone(),
            state: State::Passed,
            seconds: 1.0,
        });
    }
    recording
}

/// A snapshot of the project. `more` has further slots, or other values, by `kind home class`.
pub fn memory(more: Value) -> Memory {
    let slot = || json!({"value": 1});
    let mut slots = json!({
        "module price.py ": {"RATE": slot(), "gross": slot(), "label": slot()},
        "module test_price.py ": {"gross": slot(), "label": slot()},
        "tests test_price.py ": {"test_gross": slot(), "test_label": slot()},
        "library json ": {"indent": slot()},
    });
    for (place, of_place) in more.as_object().unwrap() {
        for (name, slot) in of_place.as_object().unwrap() {
            slots[place][name] = slot.clone();
        }
    }
    let describe = |(place, slots): (&String, &Value)| json!({"place": Vec::from_iter(place.split(' ')), "module": "", "slots": slots});
    let namespaces = Vec::from_iter(slots.as_object().unwrap().iter().map(describe));
    serde_json::from_value(json!({"namespaces": namespaces, "shared_fixtures": {}})).unwrap()
}

/// A map in which `test_gross` has these facts too.
pub fn map_with(facts: Value) -> TestMap {
    let traces = vec![test("test_gross", facts), test("test_label", json!({}))];
    files().map(&recording(traces), None)
}

/// The names of the selected tests, or `everything`.
pub fn names_in(selection: &Selection) -> String {
    if selection.whole_because().is_some() {
        return "everything".into();
    }
    let target = |name: &str| Target::parse(&format!("test_price.py::{name}"));
    let mut names = vec!["test_gross", "test_label"];
    names.retain(|name| selection.targets.holds(&target(name)));
    names.join(" ")
}

/// What the tests are recorded with.
pub fn installed() -> Installed {
    Installed {
        variables: [("REGION".into(), "north".into())].into(),
        packages: vec![package("slug-1.0", ""), package("lint-1.0", "")],
        ..Installed::default()
    }
}

/// A package with one module, of its own name.
pub fn package(release: &str, entry_points: &str) -> Package {
    let (name, _) = release.split_once('-').unwrap();
    Package::describe(
        release.into(),
        Some(&format!("{name}/__init__.py,,")),
        entry_points,
    )
}

impl Files {
    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.0.insert(path.into(), text.into());
        self
    }

    fn contents(&self) -> BTreeMap<String, Content> {
        let content = |text: &String| Content::File(Fingerprint::of(text.as_bytes()));
        self.0
            .iter()
            .map(|(path, text)| (path.clone(), content(text)))
            .collect()
    }

    fn modules(&self) -> BTreeMap<&str, Definitions> {
        let modules = self.0.iter().filter(|(path, _)| path.ends_with(".py"));
        modules
            .map(|(path, text)| (path.as_str(), gw_python::definitions(text).unwrap()))
            .collect()
    }

    /// The map goes through its file format, as every real one does.
    pub fn map(&self, recording: &Recording, earlier: Option<Earlier<'_>>) -> TestMap {
        let (contents, modules) = (self.contents(), self.modules());
        let mut files = BTreeMap::new();
        for path in recording
            .paths()
            .into_iter()
            .chain(self.0.keys().map(String::as_str))
        {
            let is_folder = self.0.keys().any(|it| it.starts_with(&format!("{path}/")));
            let (content, origin) = match contents.get(path) {
                Some(content) => (*content, Origin::Git),
                None if is_folder => (Content::Folder, Origin::Unwatched),
                None => (Content::Absent, Origin::Disk),
            };
            let file = SourceFile {
                content,
                origin,
                definitions: modules.get(path),
            };
            files.insert(path.to_owned(), file);
        }
        let map = gw_impact::build(&Inputs {
            setup: Setup::default(),
            installed: &installed(),
            settings: &BTreeMap::new(),
            key: Fingerprint::of(b"key"),
            files: &files,
            recording,
            earlier,
        });
        TestMap::from_bytes(&map.unwrap().to_bytes().unwrap()).unwrap()
    }

    /// What a map selects now that the files are these.
    pub fn selection(&self, map: &TestMap) -> Selection {
        self.selection_with(map, HeadMemory::Seen(&[memory(json!({}))]))
    }

    pub fn selection_with(&self, map: &TestMap, memory: HeadMemory<'_>) -> Selection {
        let modules = self.modules();
        let mut changes = map.compare(&self.contents(), |_| Content::Absent);
        for change in &mut changes {
            if let Some(module) = modules.get(change.path.as_str()) {
                change.after = Version::Module(Outline::of(module));
            }
        }
        let needs = Needs {
            memory,
            ..Needs::default()
        };
        map.select(&changes, needs).unwrap()
    }

    pub fn selected(&self, map: &TestMap) -> String {
        names_in(&self.selection(map))
    }
}
