"""The science of matchfit: typed functions and estimators, free of Prefect, DVC and MLflow."""
