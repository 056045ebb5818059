"""Verb implementations, grouped by family. To add a verb, write its `run_` function and list it in `table.py`."""
