"""Doc. A module with a scope inside every kind of compound statement."""

import functools  # the environment


@functools.lru_cache(maxsize="x")
@staticmethod
class Outer(Base, Generic[T], metaclass=Meta):
    r"""Doc. Raw, with \d."""

    size: int = 0x10

    async def method(self, key=lambda item: item[1:2]) -> dict[str, int]:
        ("Doc. In parentheses, " 'and in two parts.')
        async with lock as held:
            def in_async_with(): "Doc. On one line."; return held
        async for item in source:
            class InAsyncFor:
                '''Doc. Sole body.'''
        else:
            def in_else():
                u"Doc. Old prefix."
        return {"key": f"{self.size:#>{width}} {{braces}}", "bytes": b"\x00"}


if os.name == "nt":
    def in_if():
        "Doc. é"
elif 1.5e-3 ** 2 >= 3:
    def in_elif():
        "Doc. \N{BULLET}"
else:
    "Not a docstring."
for name in [
    "a",  # one
    "b",
]:
    while name:
        with open(name) as file:
            def in_loops():
                # A comment comes first.
                "Doc."
try:
    def in_try():
        "Doc."
except OSError:
    def in_except():
        "Doc."
else:
    def undocumented():
        b"Bytes are code."
finally:
    def in_finally():
        "Doc."
try:
    total = 1 + \
        2
except* ValueError:
    def in_except_star():
        "Doc."
match command:
    case [1, *rest]:
        def in_case():
            "Doc."
            "Only the first string."
