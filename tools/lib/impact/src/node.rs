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
    /// What `inspect` can tell of a function: its parameters, annotations and docstring.
    Signature(ItemId),
    /// What a function may have kept for later calls, from when it ran before the tests.
    Kept(ItemId),

    /// The value of one name of a module.
    Name(FileId, String),
    /// The value of any name of a module. It matters to code that holds the module itself.
    Module(FileId),
    /// What loading a module does beyond binding its names.
    Load(FileId),
    /// The value of an attribute with this name, on any object.
    Attribute(String),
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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unnamed {
    Attribute,
    Module,
    Docstring,
    Annotation,
    Subclass,
    /// Every `Unobserved` node follows from this one, which makes them easy to find.
    Unobserved,
    /// What a child process may have used without the kernel showing it, or on another's behalf.
    Child,
    /// The sources of a built file.
    Source,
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
