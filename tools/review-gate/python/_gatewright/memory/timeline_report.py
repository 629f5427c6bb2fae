"""Puts a `Timeline` into the words of the protocol."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache

from _gatewright.memory.marks import number_of
from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.memory.picture import Picture
    from _gatewright.memory.slots import Place, ValuesByPlace
    from _gatewright.memory.timeline import Span, Timeline
    from _gatewright.memory.ways import Way

    Slot = tuple[Place, str]


def report_of(timeline: Timeline, picture: Picture, slots: ValuesByPlace) -> dict[str, Any]:
    """`picture` and `slots` are from before the tests. Without slots, the report does not say where an object is."""
    number_of_way = lru_cache(maxsize=None)(_number_of_way)
    slots_by_value: dict[int, list[Slot]] = defaultdict(list)
    for place, values in slots.items():
        for name, value in values.items():
            slots_by_value[id_of(value)].append((place, name))

    # Finding the slots of an object takes a walk through memory, so the objects below one name share it.
    spans_by_start: dict[Slot | Way, list[Span]] = defaultdict(list)
    for span in timeline.spans():
        spans_by_start[span.holder.slot_of(span.way) or span.way[:2]].append(span)
    groups = []
    for spans in spans_by_start.values():
        slot = spans[0].holder.slot_of(spans[0].way)
        if slot is None:
            holders = picture.leading_to({id_of(span.holder.thing) for span in spans}) if slots else ()
            its_slots = [each for its_id in holders for each in slots_by_value.get(its_id, ())]
        else:
            its_slots = [slot]
        reported = []
        for span in spans:
            ways = [number_of_way(span.way[:length]) for length in range(1, len(span.way) + 1)]
            turns = {"set_by": span.set_by, "cleared_by": span.cleared_by}
            reported.append({"piece": ways[-1], "within": ways, "home": number_of_way(span.home), **turns})
        groups.append({"slots": its_slots, "spans": reported})
    return {"groups": groups, "unfollowed": [number_of_way(way) for way in timeline.unfollowed]}


def _number_of_way(way: Way) -> int:
    return number_of(repr(way))
