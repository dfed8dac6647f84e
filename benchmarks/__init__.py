"""The benchmarks behind every figure in the manual. `make benchmark` runs them."""
