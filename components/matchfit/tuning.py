"""Optuna sweeps whose result does not depend on where they were interrupted."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from matchfit.models.contract import Classifier
from matchfit.params import Search

RANDOM_TRIALS = 4  # before the sampler learns from results and the pruner acts


def search_space(
    model: type[Classifier], search: Mapping[str, Search]
) -> dict[str, BaseDistribution]:
    """Distributions whose every value the model accepts."""
    space: dict[str, BaseDistribution] = {}
    for name, spec in sorted(search.items()):
        if spec.low is None or spec.high is None:
            space[name] = CategoricalDistribution(
                [model.check_setting(name, choice) for choice in spec.choices]
            )
            continue
        # A setting that takes any number turns a whole one into a float.
        low, high = (
            model.check_setting(name, int(end) if end.is_integer() else end)
            for end in (spec.low, spec.high)
        )
        kind = IntDistribution if isinstance(low, int) else FloatDistribution
        space[name] = kind(low, high, log=spec.log)
    return space


def sweep(
    losses: Callable[[dict[str, Any]], Iterator[float]],
    space: dict[str, BaseDistribution],
    n_trials: int,
    seed: int,
    journal: Path | None = None,
) -> list[FrozenTrial]:
    """Minimise the mean of `losses(settings)`, which yields one loss per inner fold.

    A trial is pruned once its mean so far is worse than the median of earlier trials'. Only
    ended trials reach the `journal`, and each trial seeds its own sampler, so a sweep that is
    killed resumes to the very trials it would have run. The journal's name must stand for the
    data, the code and the search space. Where the trials suffice for every combination of
    choices, each is tried once.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    stored = optuna.create_study(storage=_storage(journal), study_name="sweep", load_if_exists=True)
    study = optuna.create_study(pruner=optuna.pruners.MedianPruner(RANDOM_TRIALS - 1))
    study.add_trials(stored.trials[:n_trials])
    choices = {name: getattr(spec, "choices", ()) for name, spec in space.items()}
    grid = [dict(zip(choices, point, strict=True)) for point in product(*choices.values())]

    for number in range(len(study.trials), min(n_trials, len(grid) or n_trials)):
        if 0 < len(grid) <= n_trials:
            study.enqueue_trial(grid[number])
        study.sampler = optuna.samplers.TPESampler(
            n_startup_trials=RANDOM_TRIALS,
            seed=int(np.random.SeedSequence([seed, number]).generate_state(1)[0]),
        )
        trial = study.ask(space)
        seen: list[float] = []
        for loss in losses(trial.params):
            if np.isnan(loss):
                continue
            seen.append(loss)
            trial.report(float(np.mean(seen)), step=len(seen))
            if trial.should_prune():
                study.tell(trial, state=TrialState.PRUNED)
                break
        else:
            study.tell(trial, float(np.mean(seen)) if seen else np.inf)
        stored.add_trial(study.trials[-1])
    return study.trials


def best_settings(trials: list[FrozenTrial]) -> dict[str, Any]:
    complete = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    return min(complete, key=lambda trial: trial.values[0]).params


def _storage(journal: Path | None) -> JournalStorage | None:
    if journal is None:
        return None
    journal.parent.mkdir(parents=True, exist_ok=True)
    with journal.open("a+b") as file:  # A kill in mid-write leaves half a line, which is dropped.
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)
    return JournalStorage(JournalFileBackend(str(journal)))
