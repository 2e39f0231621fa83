"""ARPA, the n-gram text format of programs such as KenLM and SRILM."""
