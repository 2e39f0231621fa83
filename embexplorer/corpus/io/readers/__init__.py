"""One reader module for each file format, and their shared parsers. `io/formats.py` registers them."""
