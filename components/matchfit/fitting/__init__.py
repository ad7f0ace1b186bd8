"""A candidate through its folds: preparing rows, tuning, fitting and refitting."""
