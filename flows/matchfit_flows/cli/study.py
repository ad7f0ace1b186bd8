"""Commands that make and run a study."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from matchfit.errors import InputError, NoModelError
from matchfit_flows.cli.ledger import in_step
from matchfit_flows.cli.root import Out, here

if TYPE_CHECKING:
    from matchfit_flows.workspace.folder import Workspace

app = typer.Typer()
DEFAULT_PRESET = "club"


def column(help: str) -> Any:
    return typer.Option(metavar="COLUMN", help=help)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put it.")] = Path(
        "demo"
    ),
) -> None:
    """Study a simulated club, promote its model if it earns that, and write a briefing."""
    from matchfit_flows.club.briefings import brief
    from matchfit_flows.club.promotion import promote
    from matchfit_flows.setup.scaffold import create
    from matchfit_flows.setup.upgrade import upgrade
    from matchfit_flows.workspace.folder import Workspace

    workspace = Workspace(folder.resolve())
    if not (folder / "conf/settings.yaml").exists():
        create(folder, DEFAULT_PRESET, "quick", data=None)
    else:
        upgrade(workspace)
    if workspace.params.data.file:
        raise InputError(f"{folder} is a workspace with real data. Give the demo another folder.")
    _run(workspace)
    try:
        print(f"\n{promote(workspace)}")
    except NoModelError as error:
        print(f"\n{error}")
    print(f"\nOpen the morning briefing, {brief(workspace, None)[1]}")
    print(f"To see the whole club in a browser, run `matchfit app` in {folder}.")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    preset: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="club: onset within 7 days, forward in time. soccermon: the same by athlete. "
            "league: several clubs, each tested unseen. nfl: injury in the next NFL game. "
            "multimodal: labelled records, by athlete. performance: the next cycle's score. "
            "paper-ganformer, paper-footprint and paper-dhnn: those papers' studies. "
            "Default: club or, with --label, multimodal.",
        ),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="A folder of a club's tables, SoccerMon or nflverse as published, or a file of "
            "records or marks. Without it, simulate.",
        ),
    ] = None,
    empty: Annotated[bool, typer.Option("--empty", help="Start a club with no data.")] = False,
    budget: Annotated[
        str, typer.Option(metavar="quick|full", help="quick fits two cores; full is for a GPU.")
    ] = "quick",
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The club's. Default: this machine's.")
    ] = None,
    label: Annotated[str | None, column("The outcome, in records of your own.")] = None,
    athlete: Annotated[str | None, column("With --label: who a row is of.")] = None,
    time: Annotated[str | None, column("With --label: a date or session number.")] = None,
    classes: Annotated[
        str | None, typer.Option(metavar="A,B", help="With --label: from healthy to injured.")
    ] = None,
    horizon: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, help="With --label: the days or rows that it looks ahead, or 0."
        ),
    ] = None,
    ignore: Annotated[
        str | None, typer.Option(metavar="A,B", help="Columns of records to leave out.")
    ] = None,
    candidates: Annotated[
        str | None, typer.Option(metavar="A,B", help="Keep only these of the preset's candidates.")
    ] = None,
) -> None:
    """Make a workspace: one study's folder, under git and DVC."""
    from matchfit_flows.setup.scaffold import create
    from matchfit_flows.stages.preflight import describe
    from matchfit_flows.workspace.folder import Workspace

    named = {"label": label, "athlete": athlete, "time": time, "horizon": horizon}
    columns = named | {"classes": _listed(classes), "ignore": _listed(ignore)}
    given = {key: value for key, value in columns.items() if value not in (None, "")}
    preset = preset or ("multimodal" if label else DEFAULT_PRESET)
    workspace = create(folder, preset, budget, data, empty, timezone, given, _listed(candidates))
    print(f"Made the workspace {folder}.")
    if empty:
        print(f"Next: run `matchfit import sessions FILE` in {folder}.")
        return
    try:
        if sys.stdin.isatty():
            _ask_for_horizon(workspace)
        if label:
            _size_study(Workspace(workspace.root), {"candidates"} if candidates else set())
        print(describe(Workspace(workspace.root)))
    except InputError as error:  # Other column names are set in the params.yaml just written.
        print(f"It cannot run yet: {error}", file=sys.stderr)
    print(f"Next: look over {folder / 'params.yaml'}, then run `matchfit run` in {folder}.")


@app.command()
def run() -> None:
    """Run the study's stale stages, and publish it to MLflow.

    Independent stages run in parallel. An interrupted run resumes where it stopped, and
    `dvc repro` gives the same results.
    """
    _run(here())


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)
def dvc(context: typer.Context) -> None:
    """Run DVC, as in `matchfit dvc exp run`, where the environment is not active."""
    import subprocess

    from matchfit_flows.workspace.processes import environment

    sys.exit(subprocess.call([sys.executable, "-m", "dvc", *context.args], env=environment()))


@app.command()
def ui(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="On 127.0.0.1. Default: 5000, or else any free one."),
    ] = None,
) -> None:
    """Serve MLflow's UI to this machine, and print where it compares the candidates."""
    from matchfit_flows.tracking.ui import serve

    serve(here(), port)


@app.command()
def predict(
    file: Annotated[
        Path, typer.Argument(help="A file of records or marks, or a club's folder: data/club.")
    ],
    out: Out,
) -> None:
    """Score new rows: class, probabilities, drivers and a bounded action.

    For records, put the athletes' earlier rows, with their labels, in the same file: they are the
    history of the rows after them. Leave the label blank where it is not known yet. A club's
    athletes are scored as of its last session. Marks give each athlete's next score and grade,
    and the groups of indicators that hold them back.
    """
    from matchfit_flows.cli.outputs import predict_file

    answers = predict_file(in_step(), file, out).reindex(columns=["class", "history"])
    print(f"Scored {answers['class'].count():,} rows into {out}.")
    if here().params.study.protocol == "paper":
        print("This model follows a paper's protocol. Use it to compare, not to deploy.")
    if unscored := int(answers["class"].isna().sum()):
        print(f"{unscored:,} more were not; the status column says why.")
    if missing := int((answers["history"] == "missing").sum()):
        print(
            f"History was missing for {missing:,}: the file has no earlier labelled row for them."
        )


@app.command()
def pitfalls() -> None:
    """Show on this study's data how balancing before the split, and labels that look ahead,
    inflate a score."""
    from matchfit.training.pitfalls import balancing_leak, horizon_leak
    from matchfit_flows.workspace.dataset import load_dataset

    workspace = in_step()
    dataset, _ = load_dataset(workspace)
    found = list(balancing_leak(dataset))
    injured = dataset.n_classes - 1
    shown = ["accuracy", "roc_auc", f"roc_auc_{injured}", f"average_precision_{injured}"]
    print(
        f"Extra trees on {'the' if workspace.params.data.file else 'simulated'} rows, 20% held out."
    )
    print(f"{'':40}{'accuracy':>10}{'macro AUC':>12}{'injured AUC':>12}{'injured AP':>12}")
    for order, scores in found:
        print(f"{order:38}" + "".join(f"{scores[metric]:12.3f}" for metric in shown))
    if found := list(horizon_leak(workspace.params, dataset)):
        print("\nLogistic regression on each athlete's history, in five folds by athlete.")
        print(f"{'':42}{'ROC AUC':>8}")
        for features, scores in found:
            print(f"{features:42}{scores['roc_auc']:8.3f}")


@app.command(hidden=True)
def stage(name: str, arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Run one stage. dvc.yaml calls this."""
    from matchfit_flows.orchestration.stage_command import run_stage_command

    run_stage_command(name, arguments or [])


def _listed(names: str | None) -> list[str] | None:
    return [name.strip() for name in names.split(",") if name.strip()] if names else None


def _ask_for_horizon(workspace: "Workspace") -> None:
    from matchfit.dataset.horizon import needs_horizon
    from matchfit_flows.setup.scaffold import apply_overlays
    from matchfit_flows.workspace.dataset import load_dataset

    if needs_horizon(load_dataset(workspace)[0]):
        question = (
            "The labels come in runs. How many days or rows does one look ahead (0 for none)?"
        )
        horizon = typer.prompt(question, type=int)
        apply_overlays(
            workspace.root / "params.yaml", [{"data": {"columns": {"horizon": horizon}}}]
        )


def _size_study(workspace: "Workspace", fixed: set[str]) -> None:
    from matchfit.training.sizing import size_study
    from matchfit_flows.setup.scaffold import apply_overlays
    from matchfit_flows.workspace.dataset import load_dataset

    if sizing := size_study(workspace.params, load_dataset(workspace)[0], fixed):
        apply_overlays(workspace.root / "params.yaml", [sizing.overlay])
        print(sizing.sentence)


def _run(workspace: "Workspace") -> None:
    from rich.console import Console

    from matchfit_flows.orchestration.runner import run_study

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    headline, *reasons = run_study(workspace, console)
    console.print(f"\n{headline}", style="bold")
    console.print(" ".join(reasons))
    console.print(f"\nOpen {workspace.report}")
    console.print(f"To compare the candidates in MLflow, run `matchfit ui` in {workspace.root}")
