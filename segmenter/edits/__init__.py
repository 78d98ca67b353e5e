"""The editor's work as an output folder keeps it, and the results that follow from it."""
