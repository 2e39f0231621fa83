"""Diagrams of matrices, formulas and networks, as trees of elements that lay themselves out."""
