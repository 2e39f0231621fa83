"""Lesson files: parsing, the values that their text quotes, and running their steps."""
