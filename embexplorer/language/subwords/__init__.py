"""Subword tokens by byte-pair encoding: learned from a corpus, or those of GPT-2."""
