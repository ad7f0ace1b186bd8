import os

for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"  # Two test processes share two cores.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Hundreds of processes would each compile us.

import shutil  # noqa: E402

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

pytest.register_assert_rewrite("faults", "servers", "studies")

import matchfit_flows  # noqa: E402, F401 (turns telemetry off)
from clubs import Store, studied_club  # noqa: E402
from faults import changed  # noqa: E402
from studies import PARAMS, dvc, matchfit, simulated, tiny_workspace, to_records  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def table():
    return simulated()


@pytest.fixture(scope="session")
def records():
    return to_records(simulated())


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


@pytest.fixture
def columns():
    return PARAMS.data.columns


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A tiny study after `matchfit run`. Tests that change it take `copy`."""
    folder = tmp_path_factory.mktemp("finished")
    table = simulated()
    table["athlete_id"] = "Zqxa " + table["athlete_id"].astype(str)
    table.to_csv(folder / "squad.csv", index=False)
    root = tiny_workspace(folder / "a study", folder / "squad.csv")
    matchfit(root, "run")
    return root


@pytest.fixture(scope="session")
def studied(tmp_path_factory):
    """A club's imports, and a study of them whose model can pass the gate."""
    return studied_club(tmp_path_factory.mktemp("club"))


@pytest.fixture(scope="session")
def promoted(studied, tmp_path_factory):
    root = shutil.copytree(studied, tmp_path_factory.mktemp("promoted") / "w")
    matchfit(root, "promote")
    return root


@pytest.fixture(scope="session")
def reference(promoted, tmp_path_factory):
    """The changed study, run here with nothing in its way."""
    root = changed(promoted, tmp_path_factory.mktemp("reference") / "w")
    dvc(root, "repro")
    return root


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")
