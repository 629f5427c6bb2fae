"""What a snapshot tells apart, and what it takes for the same."""

import copyreg
import importlib
import sys

import pytest
from _gatewright.memory import leftovers, passed_over, values
from _gatewright.memory.slots import FIXTURES
from _gatewright.memory.snapshot import Snapshot

# A snapshot needs no tracer, so one kind of project will do.
pytestmark = pytest.mark.parametrize("project", ["profiling"], indirect=True)

MODULE = ("module", "shop.py", "")
IMPORTS = "import abc, collections, contextvars, datetime, decimal, functools, os, pathlib, re, threading, weakref\n"


def load(project, text):
    project.write("shop.py", IMPORTS + text)
    sys.modules.pop("shop", None)
    importlib.invalidate_caches()
    return project.load("shop")


def digests(project, text):
    load(project, text)
    slots = Snapshot([]).slots
    return {
        (place[2], name): it.digest for place in slots if place[1] == "shop.py" for name, it in slots[place].items()
    }


@pytest.mark.parametrize(
    "text",
    [
        "X = N",
        "X = {'a': [(N,)]}",
        "X = dict.fromkeys([N, 3 - N])",
        "X = {frozenset([N])}",
        "X = []; X += [X, N]",
        "X = collections.defaultdict([int, str][N - 1])",
        "class C: pass\nX = [C(), C()]\nfor n, c in enumerate(X): c.n, c.all = n, X\nX.append(X[N - 1])",
        "class C: pass\nX = {C() for _ in range(9)}\nfor n, c in enumerate(X): c.n, c.all = n * N, X\ndel c",
        "X = collections.deque([N])",
        "X = datetime.datetime(2000, 1, N)",
        "X = decimal.Decimal(N)",
        "X = re.compile('a' * N)",
        "X = pathlib.Path('a') / 'N'",
        "X = functools.partial(print, N)",
        "X = lambda: N",
        "X = (lambda n: lambda: n)(N)",
        "def X(a=N): pass",
        "X = functools.lru_cache(lambda: os.sep * len(Y)); Y = 'y' * N; X(); del Y",
        "X = functools.cache(lambda: os.sep * len(Y)); Y = 'y' * N; X(); del Y",
        "X = threading.local(); X.a = N",
        "X = contextvars.ContextVar('x'); X.set(N)",
        "X = threading.Lock(); N > 1 and X.acquire()",
        "A, B = object(), object(); X = [A, B][N - 1]",
        "A, B = [], []\ndef X(a=[A, B][N - 1]): pass",
        "class C: pass\nA, B = C(), C(); X = {'a': [A, B][N - 1]}",
        "X = [[[0], [0]], [[0]] * 2][N - 1]",
        "X = collections.deque(maxlen=N)",
        "X = contextvars.ContextVar('x', default=N)",
        "X = datetime.datetime(2000, 1, 1, fold=N - 1)",
        "X = property(**{['fget', 'fset'][N - 1]: len})",
        "def X(): pass\nX.__name__ = 'nN'",
        "class X: pass\nX.__name__ = 'nN'",
        "class C: pass\nX = C(); X.__name__ = 'nN'",
        "class C: pass\nX = C(); X.__module__ = X.__file__ = 'nN'",
        "class X: pass\nX.__module__ = 'nN'",
        "class C: __slots__ = ('a',)\nX = C(); X.a = N",
        "class C(Exception): pass\nX = C(N)",
        "class X: a = N",
        "class X(abc.ABC): pass\nX.register([int, str][N - 1])",
        "X = type('Made', (), {'a': N})()",
        "class C: pass\nX = {f'shop.C:{id(C)}': 'order 1234567N'}",
    ],
)
def test_a_value_is_the_same_each_time_and_differs_with_any_part(project, text):
    first, again, other = (digests(project, text.replace("N", number)) for number in "112")
    assert first == again
    assert first != other


@pytest.mark.parametrize(
    "text",
    [
        "def X(): return N",
        "X = pathlib.Path('a') / 'b'; N > 1 and (str(X), hash(X), X.parts)",
        "def X(a: [N]): 'Text N.'",
        "class X:\n    @staticmethod\n    def get(): 'Text N.'",
        "\n" * 3 + "X = repr(object())  # N",
    ],
)
def test_a_body_a_description_an_address_or_what_a_path_keeps_is_no_part_of_a_value(project, text):
    assert digests(project, text.replace("N", "1")) == digests(project, "\n" + text.replace("N", "2"))


def test_an_object_that_gains_a_name_is_the_same(project):
    text = "class C: A = []\nB = object()\n"
    assert digests(project, text).items() <= digests(project, text + "X, Y = C.A, B").items()


def test_what_compiled_code_holds_counts_in_any_order(project):
    def of(first, second):
        return digests(project, f"import itertools\nX = itertools.compress({first}, {second})")

    assert of([1], [2]) == of([2], [1]) != of([1], [3])
    assert Snapshot([]).slots[MODULE]["X"].holds & values.OPAQUE


def test_no_code_of_the_project_runs(project):
    shop = load(
        project,
        """
CALLS = []
def called(*arguments):
    CALLS.append(1)
    return 0
NAMES = "getattribute getattr repr str eq len iter bool reduce_ex dict class".split()
HOOKS = {f"__{name}__": property(called) if name in ("dict", "class") else called for name in NAMES}
Meta = type("Meta", (type,), {**HOOKS, "__hash__": called})
OBJECTS = [Meta("Odd", (base,), {**HOOKS, "__hash__": called})() for base in (object, dict, list, str, set)]
TABLE = collections.OrderedDict.fromkeys(OBJECTS[:1])
""",
    )
    shop.CALLS.clear()
    Snapshot([]).report({})
    start = leftovers.Start(leftovers.Moment([], {}), set())
    shop.OBJECTS.reverse()
    shop.OBJECTS.append(type(shop.OBJECTS[0])())
    object.__setattr__(shop.OBJECTS[1], "other", shop.OBJECTS[2])
    assert start.state.look("")
    assert start.leftovers_at(leftovers.Moment([], {}))
    assert not shop.CALLS


def test_a_chain_past_the_limit_is_opaque(project):
    load(project, f"X = 0\nfor _ in range({values.MAX_DEPTH + 10}): X = [X]")
    assert Snapshot([]).slots[MODULE]["X"].holds & values.OPAQUE


def marks_of(project, text, change):
    shop = load(project, "class C: pass\n" + text)
    start = leftovers.Start(leftovers.Moment([], {}), set())
    exec(change, vars(shop))
    start.state.look("")
    found = start.leftovers_at(leftovers.Moment([], {}))
    pieces = {span["piece"] for group in start.timeline(names_slots=False)["groups"] for span in group["spans"]}
    in_shop = [each for each in found if each["place"][1] == "shop.py"]
    # What the timeline follows has only a token mark, so its pieces count too.
    return {(each["place"][2], each["name"]): {*each["marks"], *pieces} for each in in_shop}


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("X = 'a'", "X = 'N'"),
        ("X = {'a': [([],)]}", "X['a'][0][0].append('N')"),
        ("X = {'a': 1}", "X['N'] = X.pop('a')"),
        ("X = {'a': 1.5}", "X['a'] += N"),
        ("X = set()", "X.add((C, N))"),
        ("X = {C()}", "[*X][0].a = N"),
        ("X = {C(): 0}", "[*X][0].a = N"),
        ("X = {C(): 'a', C(): 'a'}", "X[[*X][0]] = 'N'"),
        ("X = []; X.append(X)", "X.append(N)"),
        ("X = collections.deque()", "X.append(N)"),
        ("X = bytearray(1)", "X[0] = N"),
        ("X = datetime.date(2000, 1, 3)", "X = X.replace(day=N)"),
        ("X = (lambda n: lambda: n)('a')", "X.__closure__[0].cell_contents = 'N'"),
        ("def X(a=[]): pass", "X.__defaults__[0].append(N)"),
        ("def X(): pass", "X.a = N"),
        ("X = lambda: 0", "X = lambda: N"),
        ("X = functools.lru_cache(lambda a: a)", "X(N)"),
        ("X = functools.partial(print, [])", "X.args[0].append(N)"),
        ("X = threading.local()", "X.a = N"),
        ("X = contextvars.ContextVar('x')", "X.set(N)"),
        ("class S: __slots__ = ('a',)\nX = S()", "X.a = N"),
        ("X = [type('Made', (), {})]", "X[0].a = N"),
        ("class X: a = []", "X.a.append(N)"),
        ("class X(abc.ABC): pass", "X.register([int, str][N - 1])"),
        ("pass", "X = [N]"),
    ],
)
def test_a_change_leaves_the_same_marks_each_time_and_others_than_another(project, text, change):
    first, again, other = (marks_of(project, text, change.replace("N", number)) for number in "112")
    assert first == again != other
    assert {owner or name for owner, name in first} == {"X"}


@pytest.mark.parametrize(
    "change", ["pass", "X['a'].append(2); X['a'].pop()", "import copy; X = copy.deepcopy(X); del copy", "str(X['p'])"]
)
def test_what_is_put_back_leaves_no_mark(project, change):
    text = "X = {'a': [1], 's': {1, 'b'}, 'c': C(), 'p': pathlib.Path('a'), 'd': datetime.datetime(2000, 1, 1)}"
    assert marks_of(project, text, change) == {}


def test_what_is_only_weakly_held_dies_as_it_would_without_a_picture(project):
    shop = load(project, "class C: pass\nALL = weakref.WeakSet()")
    held = shop.C()
    shop.ALL.add(held)
    _start = leftovers.Start(leftovers.Moment([], {}), set())
    del held
    assert not shop.ALL


@pytest.mark.parametrize(("text", "change"), [("X = {}", "X[key] = [key]"), ("X = {'z'}", "X.add(key)")])
def test_a_few_tests_leave_some_of_the_marks_that_all_of_them_leave(project, text, change):
    def marks_after(keys):
        changes = "\n".join(change.replace("key", repr(key)) for key in keys)
        return marks_of(project, text, changes).get(("", "X"), set())

    assert set() == marks_after("") < marks_after("b") < marks_after("abc")


def test_a_counter_that_is_made_on_first_use_counts_from_zero(project):
    shop = load(project, "class Counter: pass\nSEQUENCE = None")
    start = leftovers.Start(leftovers.Moment([], {}), set())
    shop.SEQUENCE = shop.Counter()
    shop.SEQUENCE.next = 3
    found = start.leftovers_at(leftovers.Moment([], {}))
    marks = [mark[1:3] for each in found if each["place"] == MODULE for mark in each["marks"]]
    assert ("counted", 3) in marks


def test_a_function_that_compiles_itself_leaves_one_mark_whatever_it_calls_its_code(project):
    def marks_after(name):
        shop = load(project, "def price(): pass")
        start = leftovers.Start(leftovers.Moment([], {}), set())
        shop.price.__code__ = compile(f"def {name}(): pass", "<made>", "exec").co_consts[0]
        found = start.leftovers_at(leftovers.Moment([], {}))
        return [each["marks"] for each in found if each["place"] == MODULE]

    assert marks_after("price_1") == marks_after("price_2") != []


def test_a_class_that_a_factory_has_left_in_another_is_a_part_of_that_slot(project):
    text = "class Form: meta = type('Meta', (), {'size': N})"
    one, two = (digests(project, text.replace("N", number)) for number in "12")
    assert [slot for slot in one if one[slot] != two[slot]] == [("Form", "meta")]


def test_a_change_to_a_class_that_a_factory_has_left_in_another_leaves_a_mark(project):
    marks = marks_of(project, "C.meta = type('Meta', (), {'size': 1})", "C.meta.size = 'large'")
    assert list(marks) == [("C", "meta")]


def test_a_snapshot_gives_up_past_its_limit(project, monkeypatch):
    load(project, "X = []")
    snapshot = Snapshot([])
    limit = max(len(snapshot.of_project.by_id), len(snapshot.of_libraries.by_id)) + 10_000
    monkeypatch.setattr(values, "MAX_OBJECTS", limit)
    Snapshot([])
    load(project, f"X = [[] for _ in range({limit})]")
    with pytest.raises(values.TooLargeError):
        Snapshot([])


@pytest.mark.skipif(sys.version_info < (3, 11), reason="code does not know where it is nested")
@pytest.mark.parametrize(("other", "differs"), [("other", False), ("inner", True)])
def test_the_body_of_a_nested_function_counts_only_beside_a_namesake(project, other, differs):
    text = f"def make():\n    def {other}(): pass\n    def inner(): return N\n    return inner\nX = make()"
    one, two = (digests(project, text.replace("N", number))["", "X"] for number in "12")
    assert (one != two) == differs


def test_one_field_of_a_cached_result_has_a_mark_of_its_own(project):
    text = "X = functools.lru_cache(lambda key: C())"
    one, other = (marks_of(project, text, f"vars(X(1)).update(name='a', serial={it})")["", "X"] for it in (1, 2))
    assert [mark[1] for mark in one - other] == ["field"]


def test_a_fixture_that_hands_out_an_object_of_a_library_has_no_slot(project):
    assert leftovers.Moment([], {"own": [], "borrowed": copyreg.dispatch_table}).slots[FIXTURES].keys() == {"own"}


@pytest.mark.parametrize(
    ("setting", "names"), [("_RANDOM_PACKAGES", ("draws.",)), ("RANDOM_CLASSES", {"draws.inner:Strategy"})]
)
def test_what_a_random_package_keeps_in_its_objects_leaves_no_mark(project, monkeypatch, setting, names):
    text = "X = type('Strategy', (), {'__module__': 'draws.inner'})()"
    assert marks_of(project, text, "X.seed = 1")
    monkeypatch.setattr(passed_over, setting, names)
    assert not marks_of(project, text, "X.seed = 1")
