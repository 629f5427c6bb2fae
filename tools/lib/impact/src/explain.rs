//! Puts the chain from a change to a test into words.

use crate::map::TestMap;
use crate::node::{AS_VALUE, FileId, ItemId, Node, Unnamed};
use crate::reason::ReachesAll;
use crate::select::{Reach, Selection};
use crate::targets::Target;
use crate::unusable::Unusable;

impl TestMap {
    /// Says what the change did, and then each thing that this affects on the way to the test. It is
    /// empty if the change does not reach the test.
    pub fn chain_to(&self, test: &Target, reach: &Reach) -> Result<Vec<String>, Unusable> {
        let position = self
            .tests
            .iter()
            .position(|known| known.name == test.name && self.target_of(known) == *test);
        let node = position.map_or(Node::Session, |index| Node::Test(index as u32));
        let mut ids = Vec::new();
        for end in [node, Node::Session] {
            if let Some(id) = self.graph.find(&end)?
                && ids.is_empty()
            {
                ids = reach.chain_to(id);
            }
        }
        let mut lines = Vec::from_iter(ids.first().map(|seed| reach.reason(*seed).to_string()));
        for id in ids.iter().skip(1) {
            lines.push(self.describe(&self.graph.node(*id)?)?);
        }
        // A stretch is made of shorter ones.
        lines.dedup();
        Ok(lines)
    }

    /// A selection keeps only the first cause that leads to the session. This finds the others too.
    pub fn causes_of_whole_run(&self, selection: &Selection) -> Result<Vec<ReachesAll>, Unusable> {
        let mut sources = vec![Vec::new(); self.graph.len()];
        for from in 0..self.graph.len() {
            for edge in self.graph.edges(from)? {
                sources[edge.to].push(from);
            }
        }
        let mut causes = selection.reaching_all.clone();
        let mut pending = Vec::from_iter(self.graph.find(&Node::Session)?);
        while let Some(id) = pending.pop() {
            causes.extend(selection.reach.cause_of_seed(id).map(ReachesAll::Session));
            pending.append(&mut sources[id]);
        }
        Ok(causes)
    }

    fn describe(&self, node: &Node) -> Result<String, Unusable> {
        let path = |file: &FileId| Ok(self.file(*file)?.path.as_str());
        Ok(match node {
            Node::Content(file) | Node::Presence(file) | Node::Listing(file) => {
                path(file)?.to_owned()
            }
            Node::ModuleName(name) => format!("the import of `{name}`"),
            Node::Code(item) => format!("the code of {}", self.describe_item(*item)?),
            Node::NestedBody(item, _) => {
                format!("a function inside {}", self.describe_item(*item)?)
            }
            Node::Definition(item) => format!("the definition of {}", self.describe_item(*item)?),
            Node::Signature(item) => format!("the signature of {}", self.describe_item(*item)?),
            Node::Name(file, name) if name.contains(' ') => {
                format!("a condition in {}", path(file)?)
            }
            Node::Name(file, name) => format!("the value of `{name}` in {}", path(file)?),
            Node::Module(file) => format!("whatever lists the names of {}", path(file)?),
            Node::Qualified(module, name) if name.is_empty() || name == AS_VALUE => {
                format!("whatever hands `{module}` on")
            }
            Node::Qualified(module, name) => format!("`{module}.{name}`"),
            Node::Members(class) => format!("whatever lists the members of `{class}`"),
            Node::Subclasses(class) => format!("whatever lists the subclasses of `{class}`"),
            Node::Description(function) => format!("`{}`", function.replace(':', ".")),
            Node::Load(file) => format!("whatever loads {}", path(file)?),
            Node::Attribute(name) => format!("any attribute named `{name}`"),
            Node::Any(Unnamed::Attribute) => "whatever reads attributes by computed names".into(),
            Node::Any(Unnamed::Module) => "whatever reads `sys.modules`".into(),
            Node::Any(Unnamed::Global) => "whatever reads computed names of any module".into(),
            Node::Any(Unnamed::Memory) => "what collection leaves in memory".into(),
            Node::Any(Unnamed::Ending) => "the end of the session".into(),
            Node::Any(Unnamed::Test) => "whatever reads the list of tests".into(),
            Node::Any(Unnamed::Subclass) => "whatever reads `__subclasses__`".into(),
            Node::Any(Unnamed::Unobserved) | Node::Unobserved(_) => {
                "something that was not observed".into()
            }
            Node::Fixture(key) => format!(
                "the shared fixture `{}`",
                key.rsplit("::").next().unwrap_or(key)
            ),
            Node::Collection(file) => format!("the collection of {}", path(file)?),
            Node::Test(index) => self
                .target_of(self.tests.get(*index as usize).ok_or(Unusable::Damaged)?)
                .to_string(),
            Node::Variable(name) => format!("the variable {name}"),
            Node::Stretch(_) => "work that one test does once, for those after it".into(),
            Node::State(_) | Node::SetterOf(_) | Node::Any(Unnamed::Setter) => {
                "what one test sets in memory, for those after it".into()
            }
            Node::Package(name) => format!("the package {name}"),
            Node::Any(Unnamed::Child) => "whatever starts a process".into(),
            Node::Any(Unnamed::Source) => "whatever was built".into(),
            Node::Any(Unnamed::Status) => "whatever asks for a file's size or time".into(),
            Node::Outline(file) => format!("what importing {} does", path(file)?),
            Node::Rewritten(file) => format!("the rewritten code of {}", path(file)?),
            Node::Session => "the whole session".into(),
        })
    }

    fn describe_item(&self, id: ItemId) -> Result<String, Unusable> {
        let outline = self.outline(id.file)?.unwrap_or_default();
        let item = outline
            .items
            .get(id.index as usize)
            .ok_or(Unusable::Damaged)?;
        Ok(format!(
            "{} ({}:{})",
            item.subject(),
            self.file(id.file)?.path,
            item.line
        ))
    }
}
