"""A decoder-only transformer with the architecture of GPT-2: pretrained, or trained on a corpus."""
