"""The models that a candidate may name."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from matchfit.errors import InputError, suggest

if TYPE_CHECKING:
    from matchfit.models.contract import Classifier

MODELS = {
    "ganformer": "matchfit.models.ganformer:GANFormerClassifier",
    "svm": "matchfit.models.svm:SVMClassifier",
    "dhnn": "matchfit.models.dhnn:DHNNClassifier",
    "logistic": "matchfit.models.logistic:LogisticClassifier",
    "lightgbm": "matchfit.models.boosting:LightGBMClassifier",
    "catboost": "matchfit.models.catboost:CatBoostClassifier",
    "ft_transformer": "matchfit.models.rivals:FTTransformerClassifier",
    "tabnet": "matchfit.models.rivals:TabNetClassifier",
    "tabm": "matchfit.models.rivals:TabMClassifier",
    "blend": "matchfit.models.blend:BlendClassifier",
    "lda": "matchfit.models.classic:LDAClassifier",
    "naive_bayes": "matchfit.models.classic:NaiveBayesClassifier",
    "knn": "matchfit.models.classic:NeighboursClassifier",
    "cart": "matchfit.models.classic:CARTClassifier",
    "random_forest": "matchfit.models.classic:ForestClassifier",
    "mlp": "matchfit.models.classic:MLPClassifier",
    "tvae": "matchfit.models.tvae:TVAEClassifier",
    "hmm": "matchfit.models.hmm:HMMClassifier",
    "gwo_cnn": "matchfit.models.gwo_cnn:GreyWolfCNNClassifier",
    "regression": "matchfit.models.scores:RegressionClassifier",
    "mean": "matchfit.models.scores:MeanClassifier",
    "base_rate": "matchfit.models.base_rate:BaseRateClassifier",
}


def model_path(name: str) -> str:
    """`module:Class`, which is also how a candidate names a model from outside the package."""
    if name not in MODELS and ":" not in name:
        raise InputError(f"unknown model {name!r}. {suggest(name, MODELS)}")
    return MODELS.get(name, name)


def model_module(name: str) -> str:
    return model_path(name).partition(":")[0]


def model_class(name: str) -> "type[Classifier]":
    from matchfit.models.contract import Classifier

    path = model_path(name)
    try:
        found = resolve_name(path)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise InputError(f"the model {name!r} cannot be imported: {error}.") from None
    if not (isinstance(found, type) and issubclass(found, Classifier)):
        raise InputError(f"{name!r} must extend matchfit.models.contract.Classifier.")
    return found
