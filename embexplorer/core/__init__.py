"""Infrastructure for every layer: settings, messages, errors, progress, caching and explanations."""
