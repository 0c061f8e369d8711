"""Replies that stay in character."""
