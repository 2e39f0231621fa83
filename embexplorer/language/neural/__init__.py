"""The feed-forward neural language model and its training."""
