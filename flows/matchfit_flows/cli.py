"""The `matchfit` command. Each command imports what it needs, so that --help is instant."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from matchfit.errors import InputError

if TYPE_CHECKING:
    from matchfit_flows.workspace import Workspace

app = typer.Typer(
    help="Athlete injury-risk models, tested honestly. Start with `matchfit demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # A rich traceback could print athletes' data.
    rich_markup_mode=None,
)
DEFAULT_PRESET = "multimodal"


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put it.")] = Path(
        "demo"
    ),
) -> None:
    """Run a whole study on simulated data, and say what to open."""
    from matchfit_flows.scaffold import create
    from matchfit_flows.workspace import Workspace

    workspace = Workspace(folder.resolve())
    if not (folder / "conf/settings.yaml").exists():
        create(folder, DEFAULT_PRESET, "quick", data=None)
    elif workspace.params.data.file:
        raise InputError(f"{folder} is a workspace with real data. Give the demo another folder.")
    _run(workspace)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    preset: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="multimodal: folds by athlete, with history. paper-ganformer: that paper's study.",
        ),
    ] = DEFAULT_PRESET,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV of records to copy in. Without it, simulate."),
    ] = None,
    budget: Annotated[
        str, typer.Option(metavar="quick|full", help="quick fits two cores; full is for a GPU.")
    ] = "quick",
) -> None:
    """Make a workspace: one study's folder, under git and DVC."""
    from matchfit_flows.runner import describe
    from matchfit_flows.scaffold import create

    workspace = create(folder, preset, budget, data)
    print(f"Made the workspace {folder}.")
    try:
        print(describe(workspace))
    except InputError as error:  # Other column names are set in the params.yaml just written.
        print(f"It cannot run yet: {error}", file=sys.stderr)
    print(f"Next: look over {folder / 'params.yaml'}, then run `matchfit run` in {folder}.")


@app.command()
def run() -> None:
    """Run the study's stale stages, and publish it to MLflow.

    Independent stages run in parallel. An interrupted run resumes where it stopped, and
    `dvc repro` gives the same results.
    """
    _run(_here())


@app.command()
def ui(port: Annotated[int, typer.Option(min=1, max=65535, help="On 127.0.0.1.")] = 5000) -> None:
    """Serve MLflow's UI for this workspace, to this machine only."""
    from matchfit_flows.ui import serve

    serve(_here(), port)


@app.command()
def predict(
    file: Annotated[Path, typer.Argument(help="A CSV with the study's predictor columns.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV to write.")],
) -> None:
    """Score new rows: class, probabilities, drivers and a bounded action.

    Put the athletes' earlier rows, with their labels, in the same file: they are the history of
    the rows after them. Leave the label blank where it is not known yet.
    """
    from matchfit_flows.predict import predict_file

    answers = predict_file(_here(), file, out)
    print(f"Scored {len(answers):,} rows into {out}.")
    if missing := int((answers["history"] == "missing").sum()):
        print(
            f"History was missing for {missing:,}: the file has no earlier labelled row for them."
        )


@app.command()
def pitfalls() -> None:
    """Show on this study's data how balancing before the split inflates a score."""
    from matchfit.pitfalls import balancing_leak
    from matchfit_flows.stages.ingest import load

    workspace = _here()
    records, _ = load(workspace)
    injured = records.n_classes - 1
    shown = ["accuracy", "roc_auc", f"roc_auc_{injured}", f"average_precision_{injured}"]
    print(f"Extra trees on {'' if workspace.params.data.file else 'simulated '}rows, 20% held out.")
    print(f"{'':40}{'accuracy':>10}{'macro AUC':>12}{'injured AUC':>12}{'injured AP':>12}")
    for order, scores in balancing_leak(records):
        print(f"{order:38}" + "".join(f"{scores[metric]:12.3f}" for metric in shown))


@app.command(hidden=True)
def stage(name: str, arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Run one stage. dvc.yaml calls this."""
    from matchfit_flows.stages import run_stage

    run_stage(_here(), name, arguments or [])


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"matchfit: {' '.join(str(error).split())}")


def _here() -> "Workspace":
    from matchfit_flows.workspace import Workspace

    return Workspace.here()


def _run(workspace: "Workspace") -> None:
    from rich.console import Console

    from matchfit_flows.findings import read_findings
    from matchfit_flows.runner import run_study

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    run_study(workspace, console)
    headline, *reasons = read_findings(workspace).verdict()
    console.print(f"\n{headline}", style="bold")
    console.print(" ".join(reasons))
    console.print(f"\nOpen {workspace.report}")
    console.print(f"To compare the candidates in MLflow, run `matchfit ui` in {workspace.root}")
