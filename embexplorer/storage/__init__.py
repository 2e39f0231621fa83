"""Readers and writers for vector files, ARPA files, tables and projects."""
