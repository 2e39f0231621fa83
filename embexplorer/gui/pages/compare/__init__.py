"""The Compare page: groups of documents, or two models, side by side."""
