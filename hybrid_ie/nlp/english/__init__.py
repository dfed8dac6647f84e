"""English word lists, one module for each topic. Words are in lowercase unless stated."""
