"""The Corpus page: documents and the reader, the vocabulary, and the import report."""
