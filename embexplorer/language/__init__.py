"""Language models, which assign a probability to each token given the preceding tokens."""
