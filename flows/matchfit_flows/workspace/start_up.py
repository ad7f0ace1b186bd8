"""What our own processes do first, so that their libraries load sooner."""

import atexit
import gc
import sys
import threading
from importlib import import_module
from types import ModuleType
from typing import Any


def prepare_process() -> None:
    # Searching the libraries' objects for cycles, at import and at exit, would take a quarter of
    # a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # scikit-learn imports it for a function that we never call, and that is most of its load time.
    load_on_first_use("scipy.stats")


def load_on_first_use(name: str) -> None:
    """Until an attribute of the module is asked for, importing it gives an empty stand-in.

    `importlib.util.LazyLoader` will not do, because an import statement already makes it load.
    """
    stand_in = ModuleType(name)
    lock = threading.Lock()

    def attribute_of_module(attribute: str) -> Any:
        if attribute == "__file__":  # `inspect` asks every module for it.
            raise AttributeError(attribute)
        with lock:
            if sys.modules.get(name) is stand_in:
                del sys.modules[name]
        return getattr(import_module(name), attribute)

    vars(stand_in)["__getattr__"] = attribute_of_module
    sys.modules.setdefault(name, stand_in)
