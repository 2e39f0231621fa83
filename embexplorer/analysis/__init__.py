"""Analyses that apply to any word vectors: projections, document search, comparison and evaluation."""
