"""Scripts that the benchmarks run as child processes. None of them imports hybrid_ie."""
