"""Input of files, directories and archives. `files.py` is the entry point."""
