"""Slots, the scrub and the guard: what keeps one customer's details out of another's reply."""
