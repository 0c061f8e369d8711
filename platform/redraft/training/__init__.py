"""The training loop and the data it is fed."""
