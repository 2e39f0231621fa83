"""The word-vector methods. Each is a `Method` subclass in a module of its own."""
