"""Parallel execution: the thread pool, compiled kernels and SIMD intrinsics."""
