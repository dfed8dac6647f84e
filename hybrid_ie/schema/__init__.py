"""The scenario: its file format, and its inference from annotations."""
