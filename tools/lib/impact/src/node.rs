//! The nodes of a map's graph. Each is something that a change can make different.

use serde::{Deserialize, Serialize};

/// A position in the map's list of files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

/// A position in a file's outline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ItemId {
    pub file: FileId,
    pub index: u32,
}

pub const ANY_MODULE: &str = "*";
pub const ANY_LIBRARY: &str = "*library";
/// In `Node::Qualified`, this says that a global which stands for the module is used as a value itself.
pub(crate) const AS_VALUE: &str = "(value)";

/// The order of the variants is part of the map's format.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    /// The bytes of a file.
    Content(FileId),
    /// Whether a path exists, with its size and time.
    Presence(FileId),
    /// The names in a folder.
    Listing(FileId),
    /// Which file an import of this name finds, if any.
    ModuleName(String),

    /// What a function does when it is entered.
    Code(ItemId),
    /// What a statement does as its module loads.
    Definition(ItemId),
    /// What `inspect` can tell of a function from its code and defaults.
    Signature(ItemId),

    /// The value of one name of a module, for that module's code and for those who look it up.
    Name(FileId, String),
    /// The value of any name of a module, for those who list them.
    Module(FileId),
    /// What loading a module does, where no snapshot shows that.
    Load(FileId),
    /// The value of an attribute with this name, on any object.
    Attribute(String),
    /// The value of `first.second`, where the first is a name of a module, [`ANY_MODULE`] or [`ANY_LIBRARY`]. With an
    /// empty second it stands for the module itself, as code hands it on.
    Qualified(String, String),
    /// The value of any member of a class, by its module and name, for those who list them.
    Members(String),
    /// A docstring or a function's annotations, as in `shop.cart:total.__doc__`.
    Description(String),
    /// Something that code can read without naming it.
    Any(Unnamed),
    /// Something that the recorder could not see, so that it may always differ. The text says what.
    Unobserved(String),

    /// A fixture that several tests share.
    Fixture(String),
    /// Which tests a file or folder has, with their parameters, marks and fixtures.
    Collection(FileId),
    /// A position in the map's list of tests.
    Test(u32),
    /// What happens before and around all tests.
    Session,
    /// The value of an environment variable.
    Variable(String),
    /// Some tests that ran in a row, any of which may use what an earlier one left in a cache.
    Stretch(u32),
    /// What `importlib.metadata` says of a package, by its normalised name.
    Package(String),
    /// All of a module's code but the bodies of its functions.
    Outline(FileId),
    /// The code that something other than a plain import has made of a module, as an import hook does.
    Rewritten(FileId),
    /// The direct subclasses of a class, by its module and name.
    Subclasses(String),
    /// Something that a test sets in memory, for the later tests that have never run without it.
    State(String),
    /// This leads to the tests that set the state of the same text. No change reaches it.
    SetterOf(String),
    /// The body of one of the functions that a function defines, by its position among them.
    NestedBody(ItemId, u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unnamed {
    Attribute,
    /// Which modules are loaded.
    Module,
    Subclass,
    /// Which tests there are.
    Test,
    /// What a hook, or the search for tests, may have left in memory before the tests.
    Memory,
    /// What happens after the tests. It can fail any run, and can break no test.
    Ending,
    /// Every `Unobserved` node follows from this one, which makes them easy to find.
    Unobserved,
    /// What a child process may have used without the kernel showing it, or on another's behalf.
    Child,
    /// The sources of a built file.
    Source,
    /// The size or time of any data file.
    Status,
    /// Any name of any module.
    Global,
    /// Every `SetterOf` node follows from this one, which makes them easy to find.
    Setter,
}

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn item(self, index: usize) -> ItemId {
        ItemId {
            file: self,
            index: index as u32,
        }
    }
}
