import subprocess
import sys

import pytest

from matchfit.models.registry import MODELS
from matchfit_flows.code import code_hash, reach
from studies import ROOT


def loaded_by(code):
    script = f"{code}; import sys; print(*{{name.partition('.')[0] for name in sys.modules}})"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import matchfit_flows.cli", {"numpy", "pydantic", "dvc", "prefect", "mlflow"}),
        ("import matchfit_flows.runner", {"torch", "prefect", "mlflow"}),
        (
            "import matchfit_flows.stages.train; from matchfit.models import *",
            {"torch", "lightning"},
        ),
    ],
)
def test_heavy_imports_are_lazy(code, heavy):
    assert not loaded_by(code) & heavy


def test_the_science_imports_no_orchestration():
    folder = ROOT / "components"
    modules = [".".join(p.relative_to(folder).with_suffix("").parts) for p in folder.rglob("*.py")]
    files, libraries = reach(modules)
    assert all(file.is_relative_to(folder) for file in files)
    assert "scikit-learn" in libraries
    assert not {"prefect", "dvc", "mlflow"} & set(libraries)


def test_a_candidates_fingerprint_covers_its_own_code_only():
    modules = ["matchfit_flows.stages.train", MODELS["ganformer"].partition(":")[0]]
    files, libraries = reach(modules)
    names = {file.name for file in files}
    assert {"ganformer_network.py", "lightning_fit.py", "preprocessing.py", "tuning.py"} <= names
    assert not {"svm.py", "plots.py"} & names
    assert "+" not in libraries["torch"]
    assert code_hash(modules) != code_hash(modules[:1])
