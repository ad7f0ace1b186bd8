"""New rows of each kind of data through a fitted model."""
