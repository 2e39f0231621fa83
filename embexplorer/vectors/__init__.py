"""Word vectors, and the methods that compute them from a corpus or a table of counts."""
