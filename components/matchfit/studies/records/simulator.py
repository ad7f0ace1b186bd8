"""Invented records with the columns of the PTI-GANFormer paper's data, and a known hazard."""

import numpy as np
import pandas as pd
from scipy.special import expit

from matchfit.config.records import Simulation
from matchfit.dataset.windows import fading_sum

# Columns with no bearing on injury: mean, standard deviation, lowest, highest.
BYSTANDERS = {
    "heart_rate": (72, 15, 40, 180),
    "body_temperature": (37, 0.5, 35.5, 39.5),
    "hydration_level": (80, 10, 45, 100),
    "stress_level": (0.4, 0.15, 0.05, 1),
    "muscle_activity": (250, 100, 10, 750),
    "joint_angles": (110, 30, 40, 180),
    "gait_speed": (1.9, 0.5, 0.8, 3.5),
    "cadence": (90, 20, 50, 190),
    "step_count": (8000, 2300, 2000, 15000),
    "jump_height": (0.5, 0.15, 0.15, 0.9),
    "ground_reaction_force": (1650, 350, 800, 2800),
    "range_of_motion": (125, 25, 60, 180),
    "ambient_temperature": (22, 6, 0, 40),
    "humidity": (60, 14, 20, 95),
    "altitude": (300, 200, 0, 1200),
}
SOMETIMES_BLANK = ["heart_rate", "hydration_level", "sleep_quality", "training_intensity"]


def simulate_records(simulation: Simulation) -> pd.DataFrame:
    """Sessions whose risk follows hidden strain and each athlete's hidden frailty.

    Strain builds up from recent load, and shows through noisy sleep, recovery and fatigue.
    With `signal` 0 the label is independent of every column.
    """
    rng = np.random.default_rng(simulation.seed)
    shape = (simulation.athletes, simulation.sessions)
    each = (simulation.athletes, 1)

    def draw(mean: float | np.ndarray, sd: float, low: float, high: float) -> np.ndarray:
        return rng.normal(mean, sd, shape).clip(low, high)

    intensity = draw(6.5, 1.7, 2, 10)
    duration = draw(90, 25, 30, 180)
    load = intensity * duration
    shocks = 0.5 * (load - 585) / 225 + 0.5 * rng.normal(size=shape)
    strain = fading_sum(shocks.T, 0.7).T  # about unit variance
    hazard = simulation.signal * (1.4 * strain + rng.normal(0, 0.5, each))
    chance = rng.random(shape)

    columns = {
        "athlete_id": np.arange(1, simulation.athletes + 1)[:, None],
        "session_id": np.arange(1, simulation.sessions + 1),
        **{name: draw(*spread) for name, spread in BYSTANDERS.items()},
        "sleep_quality": draw(6 - 0.8 * strain, 1.4, 1, 10),
        "recovery_score": draw(56 - 11 * strain, 11, 5, 100),
        "fatigue_index": draw(58 + 12 * strain, 18, 5, 200),
        "training_intensity": intensity,
        "training_duration": duration,
        "training_load": load,
        "playing_surface": rng.integers(0, 5, shape),
        "sport_type": rng.choice(["Soccer", "Track", "Basketball", "Other"], each),
        "gender": rng.choice(["Female", "Male"], each),
        "age": rng.integers(18, 35, each),
        "bmi": rng.normal(23, 2, each),
        "injury_occurred": sum(chance < expit(hazard - cut) for cut in (0.8, 2.3)),
    }
    table = pd.DataFrame({name: np.broadcast_to(v, shape).ravel() for name, v in columns.items()})
    for name in SOMETIMES_BLANK:
        table[name] = table[name].mask(rng.random(len(table)) < 0.03)
    return table.round(3)
