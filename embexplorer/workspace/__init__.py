"""The corpus, its models and the view state, with the functions that load, edit and save them."""
