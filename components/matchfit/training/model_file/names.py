"""The names under which a saved model knows classes. They never change, wherever a class moves."""

from pydantic import BaseModel

from matchfit.config.history import History
from matchfit.dataset.schema import Schema
from matchfit.models.dhnn.hopfield import Hopfield
from matchfit.models.encoding import Encoder
from matchfit.models.hazard.coefficients import Coefficients
from matchfit.models.hazard.fading import Fading
from matchfit.models.hazard.posterior import Posterior
from matchfit.models.hazard.terms import Terms
from matchfit.models.registry import MODELS
from matchfit.training.calibration import Calibration
from matchfit.training.forecast import Forecast
from matchfit.training.preprocessing import Preprocessor
from matchfit.training.reduction import Projection
from matchfit.training.risk_model import RiskModel

PARTS: dict[str, type] = {
    "risk_model": RiskModel,
    "preprocessor": Preprocessor,
    "projection": Projection,
    "encoder": Encoder,
    "hopfield": Hopfield,
    "hazard_terms": Terms,
    "hazard_posterior": Posterior,
    "hazard_fading": Fading,
    "calibration": Calibration,
    "forecast": Forecast,
}
SECTIONS: dict[str, type[BaseModel]] = {
    "schema": Schema,
    "history": History,
    "coefficients": Coefficients,
}

# scikit-learn's estimators behind the registry's simple models, and the attributes that they
# predict from. Those stay the same from version to version, where a whole object does not.
ESTIMATORS = {
    "LinearDiscriminantAnalysis": ("discriminant_analysis", ["coef_", "intercept_"]),
    "GaussianNB": ("naive_bayes", ["theta_", "var_", "class_prior_"]),
    "KNeighborsClassifier": ("neighbors", ["n_neighbors", "algorithm", "_fit_X", "_y"]),
    "MLPClassifier": (
        "neural_network",
        ["activation", "coefs_", "intercepts_", "n_layers_", "n_outputs_", "out_activation_"],
    ),
}


def estimator_fields(name: str) -> list[str]:
    return ["classes_", "n_features_in_", *ESTIMATORS[name][1]]


def stored_name(module: str, class_name: str) -> str | None:
    """Of a part or a registry model, and None for any other class."""
    parts = {f"{part.__module__}:{part.__name__}": name for name, part in PARTS.items()}
    models = {path: name for name, path in MODELS.items()}
    return (parts | models).get(f"{module}:{class_name}")
