"""Classifiers with one contract. Each is imported on first use: some are slow to load."""

from typing import Any

from matchfit.models.registry import MODELS, model_class

_BY_CLASS = {path.partition(":")[2]: name for name, path in MODELS.items()}
__all__ = list(_BY_CLASS)


def __getattr__(name: str) -> Any:
    if name not in _BY_CLASS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return model_class(_BY_CLASS[name])
