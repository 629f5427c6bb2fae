"""What one actor was seen to use. `Trace` in `lib/impact/src/recording.rs` is the other end, and explains each kind."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # A function is known by the file that its code names, and by its first line.
    Line = tuple[str, int]
    # The value of each of these is a full path, as the code spelled it.
    PathKind = Literal["read", "read_by_library", "checked", "checked_by_library", "listed", "listed_by_library"]
    PathOfChildKind = Literal["read_by_child", "imported_by_child"]
    # The value of each of these is a file that Python ran, as its code names it.
    SourceKind = Literal["loaded", "ran", "ran_as_main", "rewrote"]
    # The value of each of these is a module's name.
    ImportKind = Literal["imported", "imported_in_function", "imported_by_pytest", "held"]
    ListingKind = Literal["listed_modules", "listed_classes", "listed_subclasses"]
    LookupKind = Literal[ListingKind, "looked_up", "looked_up_in_module", "described"]
    ChildKind = Literal[PathOfChildKind, "started_process", "asked_git", "unseen_statuses"]
    OtherKind = Literal["used_fixture", "unobserved", "packages", "left_behind", "set_state"]
    # The value is a full path. Only `experiments` has a use for this, and it is not reported.
    WriteKind = Literal["wrote"]
    # The value of each of these is the name of an environment variable.
    VariableKind = Literal["variables", "variables_of_library"]
    Kind = PathKind | SourceKind | ImportKind | LookupKind | VariableKind | WriteKind | ChildKind | OtherKind
    Fact = tuple[Literal["entered"], Line] | tuple[Literal["inspected"], Line] | tuple[Kind, str]
    # How often each fact came about during one test function.
    Tally = dict[Fact, int]


class Trace:
    """There is one for each line of a loading module, so the rarer kinds share one set."""

    __slots__ = ("entered", "inspected", "is_tallied", "noted")

    def __init__(self, is_tallied: bool = False) -> None:
        """The facts of a test are tallied, and so are those of a shared fixture's set-up."""
        self.is_tallied = is_tallied
        self.entered: set[Line] = set()
        self.inspected: set[Line] = set()
        self.noted: set[tuple[Kind, str]] = set()

    def add(self, fact: Fact) -> None:
        if fact[0] == "entered":
            self.entered.add(fact[1])
        elif fact[0] == "inspected":
            self.inspected.add(fact[1])
        else:
            self.noted.add(fact)

    def take_entered(self) -> Trace:
        taken = Trace()
        taken.entered, self.entered = self.entered, set()
        return taken

    def values(self, kind: Kind) -> set[str]:
        # Another thread may still be adding to the set.
        return {value for noted_kind, value in self.noted.copy() if noted_kind == kind}
