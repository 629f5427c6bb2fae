"""The marks that a project can put on its tests. `pytest_gatewright` declares them too, for a plain pytest."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import pytest

ALWAYS_RUN = "gatewright_always_run"
QUARANTINE = "gatewright_quarantine"


def declare(config: pytest.Config) -> None:
    for name in (ALWAYS_RUN, QUARANTINE):
        config.addinivalue_line("markers", name)


def has(item: pytest.Item, name: str) -> bool:
    return item.get_closest_marker(name) is not None
