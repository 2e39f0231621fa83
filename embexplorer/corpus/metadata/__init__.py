"""Typed metadata columns, and the rules and groupings that select documents by them."""
