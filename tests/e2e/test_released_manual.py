"""All that the release's manual named still works."""

import json
import re
import shlex
import shutil
from importlib import import_module

import pytest
from ruamel.yaml import YAML
from typer.main import get_command

from matchfit.config.reading import read_yaml
from matchfit.models.registry import model_class
from matchfit.training.preflight import check_candidates
from matchfit_flows.cli.commands import app
from matchfit_flows.setup.scaffold import apply_overlays
from matchfit_flows.setup.upgrade import upgrade
from matchfit_flows.workspace.folder import Workspace
from released import unpack
from studies import ROOT, preset_params

COMMANDS = get_command(app).commands
PRESETS = ["club", "soccermon", "multimodal", "performance"]
PRESETS += ["paper-ganformer", "paper-footprint", "paper-dhnn"]


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    return unpack("manual", tmp_path_factory.mktemp("manual"))


@pytest.fixture(scope="module")
def names(manual):
    return json.loads((manual / "names.json").read_text())


def examples(manual, language):
    text = "".join(page.read_text(encoding="utf-8") for page in sorted(manual.glob("*.md")))
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def upgraded(root, manual, params):
    """A workspace with the release's settings, and these parameters."""
    (root / "conf").mkdir(parents=True)
    shutil.copy(manual / "settings.yaml", root / "conf")
    shutil.copy(ROOT / "dvc.yaml", root)
    shutil.copy(params, root / "params.yaml")
    upgrade(Workspace(root))
    return Workspace(root)


def leaves(tree, path=()):
    if not isinstance(tree, dict):
        return {path: tree}
    return {k: v for key, branch in tree.items() for k, v in leaves(branch, (*path, key)).items()}


def test_every_command_has_its_options(names):
    for name, options in names["options"].items():
        assert set(options) <= {word for option in COMMANDS[name].params for word in option.opts}


def test_every_command_line_is_understood(manual):
    lines = re.findall(r"(?m)^(?:\$ )?matchfit (.*)", "".join(examples(manual, "(?:sh|console)")))
    assert len(lines) > 20
    for line in lines:
        name, *arguments = shlex.split(line, comments=True)
        COMMANDS[name].make_context(name, arguments)


def test_every_python_name_imports(manual):
    imports = re.findall(r"from (matchfit\S*) import (.*)", "".join(examples(manual, "python")))
    assert len(imports) == 3
    for module, listed in imports:
        for name in listed.split(", "):
            assert isinstance(getattr(import_module(module), name), type)
    [row] = re.findall(r"\| `model` \|(.*)", (manual / "guide.md").read_text(encoding="utf-8"))
    assert len({model_class(name) for name in re.findall(r"`(\w+)`", row)}) == 22


def test_the_guides_own_model_and_its_python_example_run(manual):
    own_model, usage = [code for code in examples(manual, "python") if "from matchfit" in code]
    defined = {"__name__": __name__}
    exec(usage.replace("max_steps=100", "max_steps=2"), defined)
    exec(own_model, defined)
    trees = defined["Trees"](leaf=2, random_state=0).fit(defined["X"], defined["y"])
    assert trees.score(defined["X"], defined["y"]) > 0.95


def test_the_guides_candidate_is_valid(manual, tmp_path):
    [example] = [text for text in examples(manual, "yaml") if "my_svm" in text]
    workspace = upgraded(tmp_path, manual, manual / "club/quick/params.yaml")
    apply_overlays(tmp_path / "params.yaml", [YAML(typ="safe").load(example)])
    assert workspace.params.candidates["my_svm"].trials == 20


@pytest.mark.parametrize("budget", ["quick", "full"])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_presets_parameters_and_candidates(manual, names, preset, budget, tmp_path):
    released = manual / preset / budget
    candidates = names["candidates"][f"{preset}/{budget}"]
    workspace = upgraded(tmp_path / "old", manual, released / "params.yaml")
    assert list(workspace.params.candidates) == candidates
    check_candidates(workspace.params)
    assert workspace.settings.schedule.daily.cron == "0 7 * * *"
    then, now = (leaves(read_yaml(root, "params.yaml")) for root in (released, workspace.root))
    changed = {key for key in then if then[key] != now[key]}
    assert changed <= {("advice", "medium_from"), ("advice", "high_from")}  # now `auto`

    gone = set(candidates) - set(preset_params(tmp_path, preset, budget=budget).candidates)
    # The default study needs no extra. The changelog has the upgrade step.
    assert gone == ({"catboost"} if (preset, budget) == ("multimodal", "quick") else set())


@pytest.mark.parametrize("preset", PRESETS)
def test_the_keys_that_a_preset_left_at_their_defaults(manual, preset, tmp_path):
    workspace = upgraded(tmp_path, manual, manual / preset / "quick/every_key.json")
    assert workspace.params.study.preset == preset
