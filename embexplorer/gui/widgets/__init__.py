"""The theme and the reusable widgets, editors and tables."""
