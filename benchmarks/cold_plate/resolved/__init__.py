"""Resolved CFD of a plate, which shares no code with the model. See `resolved_runs.py`."""
