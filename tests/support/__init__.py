"""Helpers and model-written data that tests share."""
