"""Conversion of a text buffer to token arrays. `pipeline.py` is the entry point."""
