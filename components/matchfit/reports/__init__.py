"""Plots and pages. They draw what `evaluation` computed."""
