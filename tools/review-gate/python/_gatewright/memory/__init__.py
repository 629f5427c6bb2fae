"""Fingerprints what is in memory, without running any of the project's code. `docs/memory.md` explains why.

`namespaces` finds the modules and classes, and `values` fingerprints one value, which `parts` takes apart. `snapshot`
puts those together with `process` and `collected`. `state` looks at the project after each test, and keeps a
`timeline`. `leftovers` compares the end with a `picture` of the start, and `hooks` follows pytest.
"""
