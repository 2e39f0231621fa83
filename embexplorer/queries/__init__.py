"""Frozen queries and their results, shared by the window, the commands, the API and the lessons."""
