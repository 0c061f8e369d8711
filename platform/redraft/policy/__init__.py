"""The send policy: which suggestion may be sent without a person."""
