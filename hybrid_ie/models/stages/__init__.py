"""The stages of the cascade. Each is fitted on the out-of-fold scores of those before it."""
