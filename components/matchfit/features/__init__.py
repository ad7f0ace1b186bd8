"""Checked tables to model inputs. Nothing here looks forward in time."""
