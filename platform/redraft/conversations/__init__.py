"""The conversation and answer formats, and the readers that produce them."""
