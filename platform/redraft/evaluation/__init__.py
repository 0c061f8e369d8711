"""Metrics, and the comparison of a model's members."""
