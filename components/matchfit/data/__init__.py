"""Files to checked tables, and simulators for use without data."""
