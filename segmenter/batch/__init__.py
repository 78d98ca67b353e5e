"""Files in, files out. `run.py` has the steps in order. Imports nothing heavy until it works."""
