"""Each kind of data as the labelled `Records` of a study, with its exclusions counted."""
