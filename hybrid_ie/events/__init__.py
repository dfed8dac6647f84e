"""The assembly of predicted arguments into events, as a scenario defines them.

`builder.EventBuilder` is the entry point, and calls the other modules in order.
"""
