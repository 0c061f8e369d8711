"""The HTTP routes. They know nothing of Ray."""
