"""Training a named system, and selecting its thresholds on held-out documents."""
