"""The recorder notes what each test uses, for `review-gate record`. `docs/recorder.md` explains it.

`Recorder` puts the parts together. Each *mechanism* is a class with `start` and `stop` that observes one kind of fact,
and tells the `Ledger`, which credits it to an actor. `hooks` follows pytest, and `report` writes it all down.

A test may replace or delete `sys._getframe`, so each module takes hold of that function as it loads.
"""
