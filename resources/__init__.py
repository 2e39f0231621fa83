"""Corpora, lessons, word lists and icons that ship with the program."""
