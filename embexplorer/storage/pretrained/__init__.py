"""Pretrained models: their catalogue, their download, and the reader of static embeddings."""
