import re

import pytest
from ruamel.yaml import YAML

from matchfit.models.registry import MODELS
from matchfit.plan import check_candidates
from studies import ROOT, preset_params

GUIDE = (ROOT / "docs/guide.md").read_text()


def example(language):
    return re.search(f"```{language}\n(.*?)```", GUIDE, re.DOTALL)[1]


def test_the_guides_python_example_runs():
    names = {}
    exec(example("python"), names)
    assert len(names["y_even"]) == 3 * 71


def test_the_guides_candidate_is_valid_and_it_lists_every_model_and_preset(tmp_path):
    check_candidates(preset_params(tmp_path, "club", YAML(typ="safe").load(example("yaml"))))
    presets = [path.stem for path in ROOT.glob("conf/presets/*.yaml")]
    assert not [name for name in [*MODELS, *presets] if f"`{name}`" not in GUIDE]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        text = (page.parent / path if path else page).read_text()
        headings = [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-")
            for h in re.findall(r"(?m)^#+ (.*)", text)
        ]
        assert not anchor or anchor in headings
