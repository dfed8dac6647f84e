"""Published systems, kept for comparison."""
