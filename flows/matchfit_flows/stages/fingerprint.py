"""Check the candidates, and write a hash of the installed code behind each stage."""

import ast
import shutil
from collections.abc import Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import matchfit
import matchfit_flows
from matchfit.models.registry import MODELS
from matchfit.plan import check_candidates
from matchfit_flows.files import digest
from matchfit_flows.workspace import Workspace

PACKAGES = {package.__name__: Path(package.__path__[0]) for package in (matchfit, matchfit_flows)}
DISTRIBUTIONS = {"sklearn": "scikit-learn", "ruamel": "ruamel.yaml", "imblearn": "imbalanced-learn"}
STAGES = "matchfit_flows.stages"


def run(workspace: Workspace) -> None:
    groups = workspace.params.groups
    check_candidates(workspace.params)
    plain = ("ingest", "split", "augment", "compare", "inspect", "finalize", "report")
    areas = {stage: [f"{STAGES}.{stage}"] for stage in plain}
    if not workspace.params.uses_ctgan:
        areas["augment"] = []  # It then does nothing, until a candidate asks for it.
    for name, group in groups.items():
        models = [MODELS[candidate.model].partition(":")[0] for candidate in group.values()]
        areas[f"train/{name}"] = [f"{STAGES}.train", *models]
    shutil.rmtree(workspace.code(""), ignore_errors=True)
    workspace.code("train").mkdir(parents=True)
    for area, modules in areas.items():
        workspace.code(area).write_text(code_hash(modules) + "\n")
    (workspace.work / "balance").mkdir(exist_ok=True)
    for method in ("none", "weights", "smote"):
        (workspace.work / "balance" / method).write_text(method + "\n")

    # DVC would leave a removed candidate's files beside current ones. Its cache keeps them.
    for fits in workspace.work.glob("fits/*/"):
        if fits.name not in groups:
            shutil.rmtree(fits)


def code_hash(modules: list[str]) -> str:
    """Of these modules, all of ours that they import, and the libraries' versions."""
    files, libraries = reach(modules)
    templates = sorted({file.with_name("templates") for file in files})
    return digest(*files, *templates, libraries)


def reach(modules: list[str]) -> tuple[list[Path], dict[str, str]]:
    """Our source files that `modules` lead to, and the versions of the libraries those import."""
    files: dict[str, Path] = {}
    libraries = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        package, *parts = module.split(".")
        if package not in PACKAGES:
            libraries[DISTRIBUTIONS.get(package, package)] = _version(package)
        elif module not in files:
            file = PACKAGES[package].joinpath(*parts).with_suffix(".py")
            if file.is_file():
                files[module] = file
                waiting.extend(_imports(file))
    return [files[m] for m in sorted(files)], {n: v for n, v in sorted(libraries.items()) if v}


@cache
def _imports(file: Path) -> list[str]:
    def names() -> Iterator[str]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module
                yield from (f"{node.module}.{alias.name}" for alias in node.names)

    return list(names())


@cache
def _version(package: str) -> str:
    """Without a build suffix such as +cpu. The standard library has none."""
    try:
        return version(DISTRIBUTIONS.get(package, package)).partition("+")[0]
    except PackageNotFoundError:
        return ""
