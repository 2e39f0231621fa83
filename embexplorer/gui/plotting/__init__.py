"""Plots that draw the results of queries, on the screen and into figure files."""
