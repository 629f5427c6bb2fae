"""Python imports this as it starts, in the tests' process and in each of its children.

review-gate puts it first on PYTHONPATH, where it hides any other module of this name, so it runs that one too.
"""

import os
import sys
from importlib.machinery import PathFinder

from _gatewright import early_start, own_code, request


def run_the_hidden_sitecustomize() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if os.path.abspath(entry) != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        module = module_from_spec(spec)
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


request.leave_mark("python")
run_the_hidden_sitecustomize()
own_code.install()
early_start.arm()
if request.PURPOSE == "record":
    from _gatewright.recorder import in_child

    in_child.start()
