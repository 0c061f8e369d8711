"""The one way in: logs and requests are cleaned, spelled and read by the same code."""
