import subprocess
import sys
from pathlib import Path

import pytest

from matchfit.models.registry import MODELS, model_module
from matchfit_flows.workspace.code_hash import code_hash, reach


def loaded_by(code):
    script = f"{code}; import sys; print(*{{name.partition('.')[0] for name in sys.modules}})"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import matchfit_flows.cli.commands", {"numpy", "pydantic", "dvc", "prefect", "mlflow"}),
        ("import matchfit_flows.orchestration.runner", {"prefect", "mlflow", "numpy"}),
        ("import matchfit_flows.orchestration.stage_command", {"pydantic", "dvc", "numpy"}),
        (  # NumPy fixes its number of threads as it loads, and params.yaml gives that number.
            "from matchfit_flows.orchestration.stage_calls import *; Workspace.here().params",
            {"numpy"},
        ),
        ("from matchfit_flows.club import briefings, importing", {"sklearn", "scipy", "dvc"}),
        (
            "import matchfit_flows.stages.train; from matchfit.models import *",
            {"torch", "lightning"},
        ),
    ],
)
def test_heavy_imports_are_lazy(code, heavy):
    assert not loaded_by(code) & heavy


def test_a_candidates_fingerprint_covers_its_own_code_only():
    modules = ["matchfit_flows.stages.train", MODELS["ganformer"].partition(":")[0]]
    files, libraries = reach(modules)
    names = {file.name for file in files}
    assert {"tokenizer.py", "lightning_fit.py", "preprocessing.py", "tuning.py"} <= names
    assert not {"svm.py", "plots.py"} & names
    assert "+" not in libraries["torch"]
    assert code_hash(modules) != code_hash(modules[:1])


def own_model(folder, monkeypatch, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.syspath_prepend(folder)


@pytest.mark.parametrize(
    "source",
    [
        "from matchfit.models import SVMClassifier",
        "from matchfit.models import SVMClassifier as Base",
        "import matchfit.models\nBase = matchfit.models.SVMClassifier",
        "from matchfit import models as m\nBase = m.SVMClassifier",
        "def fit():\n    from matchfit.models import SVMClassifier",
        "from matchfit.models.registry import model_class\nBase = model_class('svm')",
        "from matchfit.models import registry\nBase = registry.model_class('svm')",
        "import importlib\nimportlib.import_module('matchfit.models.baselines.svm')",
        "import pkgutil\npkgutil.resolve_name('matchfit.models:SVMClassifier')",
    ],
)
def test_a_users_model_covers_the_one_that_it_is_built_on(tmp_path, monkeypatch, source):
    own_model(tmp_path, monkeypatch, {"mine.py": source})
    names = {file.name for file in reach(["mine"])[0]}
    assert {"svm.py", "newton.py"} <= names
    assert "tokenizer.py" not in names


@pytest.mark.parametrize(
    "source",
    [
        "from matchfit.models import *",
        "from matchfit.models.registry import model_class\nbuild = lambda name: model_class(name)",
        "from matchfit.models.registry import model_class as find\nBase = find('svm')",
        "from matchfit import models\nbuild = lambda name: getattr(models, name)",
    ],
)
def test_a_users_model_that_may_choose_any_covers_them_all(tmp_path, monkeypatch, source):
    own_model(tmp_path, monkeypatch, {"mine.py": source})
    names = {file.name for file in reach(["mine"])[0]}
    assert {model_module(name).rpartition(".")[2] + ".py" for name in MODELS} <= names


def test_the_hash_follows_every_file_that_python_runs(tmp_path, monkeypatch):
    files = {
        "lab/__init__.py": "from . import seeds",
        "lab/seeds.py": "",
        "lab/scales.py": "import beside",
        "lab/nets/__init__.py": "from .layers import *",
        "lab/nets/layers.py": "",
        "lab/nets/model.py": "from .. import scales\nfrom ..losses.focal import GAMMA",
        "lab/losses/focal.py": "GAMMA = 2",  # in a package without an __init__.py
        "beside.py": "",
    }
    own_model(tmp_path, monkeypatch, files | {"lab/unused.py": ""})
    script = (
        "import lab.nets.model, sys\nfor m in sys.modules.values(): print(vars(m).get('__file__'))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    by_python = {Path(line) for line in loaded.splitlines() if line.startswith(str(tmp_path))}
    assert set(reach(["lab.nets.model"])[0]) == by_python == {tmp_path / name for name in files}

    before = code_hash(["lab.nets.model"])
    (tmp_path / "lab/nets/layers.py").write_text("import lab.unused")
    assert code_hash(["lab.nets.model"]) != before
    assert tmp_path / "lab/unused.py" in reach(["lab.nets.model"])[0]
