"""N-gram language models: counting, smoothing and ARPA back-off tables."""
