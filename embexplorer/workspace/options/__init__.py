"""The groups of options that make up the `View`."""
