"""A club's own files in a workspace: its tables, briefings, reviews and the model in use."""
