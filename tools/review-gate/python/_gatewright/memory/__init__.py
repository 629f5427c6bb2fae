"""Fingerprints what is in memory, without running any of the project's code. `docs/memory.md` explains why.

`namespaces` finds the modules and classes, and `values` fingerprints one value, which `parts` takes apart. `snapshot`
puts those together with `process` and `collected`. `leftovers` compares two snapshots, and `hooks` follows pytest.
"""
