"""Dialogs for choosing, typing and tokenising text."""
