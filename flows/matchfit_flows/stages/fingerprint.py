"""Check the candidates, and write a hash of the installed code behind each stage."""

from matchfit.config.params import Params
from matchfit.errors import InputError
from matchfit.models.registry import model_module
from matchfit.studies.registry import report_module, study_module
from matchfit_flows.workspace.code_hash import code_hash
from matchfit_flows.workspace.files import digest, remove_tree
from matchfit_flows.workspace.folder import Workspace
from matchfit_flows.workspace.imports import remembered_in

STAGES = "matchfit_flows.stages"


def run(workspace: Workspace) -> None:
    hashes = workspace_hashes(workspace)
    _check_changed(workspace, hashes)
    write_hashes(workspace, hashes)


def write_hashes(workspace: Workspace, hashes: dict[str, str]) -> None:
    remove_tree(workspace.code(""))
    workspace.code("train").mkdir(parents=True)
    for stage, code in hashes.items():
        workspace.code(stage).write_bytes(f"{code}\n".encode())
    (workspace.work / "balance").mkdir(exist_ok=True)
    for method in ("none", "weights", "smote"):
        marker = workspace.work / "balance" / method
        marker.unlink(missing_ok=True)
        marker.write_bytes(f"{method}\n".encode())

    # DVC would leave a removed candidate's files beside current ones. Its cache keeps them.
    for fits in workspace.work.glob("fits/*/"):
        if fits.name not in workspace.params.groups:
            remove_tree(fits)


def workspace_hashes(workspace: Workspace) -> dict[str, str]:
    with remembered_in(workspace.state / "imports.json"):
        return stage_hashes(workspace.params)


def stage_hashes(params: Params) -> dict[str, str]:
    """Only the report renders templates."""
    try:
        return {
            stage: code_hash(modules, with_templates=stage == "report")
            for stage, modules in stage_modules(params).items()
        }
    except (InputError, SyntaxError):
        _check(params)  # Its message names the candidate.
        raise


def stage_modules(params: Params) -> dict[str, list[str]]:
    """Each stage's own module, and those that it imports by a name in params.yaml.

    A candidate's hash is stored with its fits, and so reaches the later stages that load its model.
    """
    study = study_module(params.data.kind)
    modules = {
        "ingest": [f"{STAGES}.ingest", study],
        "split": [f"{STAGES}.split"],
        "augment": [f"{STAGES}.augment"] if params.uses_ctgan else [],  # Otherwise it does nothing.
        "compare": [f"{STAGES}.compare"],
        "inspect": [f"{STAGES}.inspect"],
        "finalize": [f"{STAGES}.finalize", study],
        "report": [f"{STAGES}.report", study, report_module(params.data)],
    }
    for name, group in params.groups.items():
        models = [model_module(candidate.model) for candidate in group.values()]
        modules[f"train/{name}"] = [f"{STAGES}.train", study, *models]
    return modules


def _check_changed(workspace: Workspace, hashes: dict[str, str]) -> None:
    """Checking a candidate imports its model's library, which may take a second."""
    params = workspace.params
    record = workspace.state / "checked"
    checked = record.read_bytes().split() if record.exists() else []
    keys = {name: digest(hashes, own).encode() for name, own in params.candidates.items()}
    if changed := [name for name, key in keys.items() if key not in checked]:
        _check(params, changed)
        record.write_bytes(b"\n".join(keys.values()))


def _check(params: Params, names: list[str] | None = None) -> None:
    from matchfit.training.preflight import check_candidates

    check_candidates(params, names)
