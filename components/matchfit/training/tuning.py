"""Optuna sweeps whose result does not depend on where they were interrupted."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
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
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from matchfit.config.candidates import Search
from matchfit.evaluation.results import Trial
from matchfit.models.contract import Classifier

optuna.logging.set_verbosity(optuna.logging.ERROR)
RANDOM_TRIALS = 4  # before the sampler learns from results and the pruner acts


@dataclass(frozen=True)
class Journal:
    """Where a sweep's ended trials are kept. `name` stands for the data, code and search space."""

    place: Path | str  # a folder, or a database's URL
    name: str

    def of_fold(self, fold: int | str) -> "Journal":
        return Journal(self.place, f"{self.name}-{fold}")

    def open(self) -> optuna.Study:
        storage: optuna.storages.BaseStorage
        if isinstance(self.place, str):
            from sqlalchemy import NullPool

            # A worker that waits for its next fold holds no connection.
            storage = optuna.storages.RDBStorage(self.place, {"poolclass": NullPool})
        else:
            self.place.mkdir(parents=True, exist_ok=True)
            path = self.place / f"{self.name}.log"
            with path.open("a+b") as file:  # A kill in mid-write leaves half a line.
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
            # The default lock is a symlink, which Windows refuses.
            lock = JournalFileOpenLock(str(path))
            storage = JournalStorage(JournalFileBackend(str(path), lock))
        return optuna.create_study(storage=storage, study_name=self.name, load_if_exists=True)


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
    journal: Journal | None = None,
) -> list[FrozenTrial]:
    """Minimise the mean of `losses(settings)`, which yields one loss per inner fold.

    A trial is pruned once its mean so far is worse than the median of earlier trials'. Only
    ended trials reach the `journal`, and each trial seeds its own sampler, so a sweep that is
    killed resumes to the very trials it would have run. Where the trials suffice for every
    combination of choices, each is tried once.
    """
    stored = journal.open() if journal else optuna.create_study()
    study = optuna.create_study(pruner=optuna.pruners.MedianPruner(RANDOM_TRIALS - 1))
    choices = {name: getattr(spec, "choices", ()) for name, spec in space.items()}
    grid = [dict(zip(choices, point, strict=True)) for point in product(*choices.values())]

    for number in range(min(n_trials, len(grid) or n_trials)):
        # Asked anew each time: a killed run's task may still be at work on another machine.
        if ended := [t for t in stored.get_trials(deepcopy=False) if t.user_attrs["n"] == number]:
            study.add_trial(ended[0])
            continue
        if 0 < len(grid) <= n_trials:
            study.enqueue_trial(grid[number])
        study.sampler = optuna.samplers.TPESampler(
            n_startup_trials=RANDOM_TRIALS,
            seed=int(np.random.SeedSequence([seed, number]).generate_state(1)[0]),
        )
        trial = study.ask(space)
        trial.set_user_attr("n", number)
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
    return dict(sorted(min(complete, key=lambda trial: trial.values[0]).params.items()))


def summary(trial: FrozenTrial) -> Trial:
    return Trial(
        number=trial.number,
        state="pruned" if trial.state == TrialState.PRUNED else "complete",
        loss=np.nan if trial.value is None else trial.value,
        settings=dict(sorted(trial.params.items())),
    )
