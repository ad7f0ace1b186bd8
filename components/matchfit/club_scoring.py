"""A club's tables in, each athlete's risk after the last day out."""

import numpy as np
import pandas as pd

from matchfit.advice.drivers import drivers
from matchfit.advice.engine import choose_actions
from matchfit.cohort import exclusions
from matchfit.data.calendar import Calendar, build_calendar
from matchfit.data.params import ClubData
from matchfit.data.tables import Club
from matchfit.features.club_features import club_features
from matchfit.features.history import no_history
from matchfit.params import Action, Advice
from matchfit.risk_model import RiskModel
from matchfit.scoring import listed, outcome

NOT_SCORED = {
    "at the club": "not at the club",
    "in an included position": "in a position left out",
    "not injured": "injured or just back",
    "with a recent load": "no recent load",
}


def score_club(
    model: RiskModel, settings: ClubData, club: Club, advice: Advice | None = None
) -> pd.DataFrame:
    """A row per athlete. One who is unlike the model's rows gets a `status` and no risk.

    An action's risk is the model's, had the last week's loads been changed by it.
    """
    calendar = build_calendar(club, settings)
    days = calendar.diary.days
    last = np.flatnonzero(days["date"] == days["date"].max())
    tests = exclusions(calendar)
    status = np.select(
        [~passed[last] for passed in tests.values()], [NOT_SCORED[t] for t in tests], "scored"
    )
    answers = days.iloc[last][["athlete", "date"]].assign(status=status)
    rows = last[status == "scored"]
    if not len(rows):
        return answers

    def features(of: Calendar) -> pd.DataFrame:
        return club_features(of, rows)[0].reindex(columns=model.layout.predictors)

    X = features(calendar)
    past = no_history(X.index)
    p = model.predict_proba(X, past)
    known = ~np.isnan(calendar.workload.chronic[rows, settings.variables.index(str(settings.load))])
    scored = outcome(model, p).set_axis(X.index)
    scored["history"], scored["blank"] = np.where(known, "used", "short"), listed(X.isna())
    if advice:

        def respond(action: Action, among: np.ndarray) -> np.ndarray:
            changed = features(calendar.with_last_week(1 + action.load))
            return model.predict_proba(changed, past)[among, -1]

        scored["drivers"] = drivers(model, X, past, p[:, -1])
        scored = scored.join(choose_actions(respond, known, p, advice).set_axis(X.index))
    return answers.join(scored)
