"""Corpora and count tables: reading input files, tokenising them and searching the tokens."""
