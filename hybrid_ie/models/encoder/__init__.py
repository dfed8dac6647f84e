"""The encoder system: a fine-tuned transformer whose logits are stacked on the cascade's.

No other package imports torch. Here it is imported only to train or run a network, so a model
file can be read and inspected without it.
"""
