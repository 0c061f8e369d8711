"""Searches over configs: spaces, trials and their report. Ray Tune schedules them."""
