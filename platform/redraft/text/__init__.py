"""Tokens, typed values and action claims: what is known of a language before any logs are read."""
