"""Candidate features, the XGBoost ranker and calibrated confidence."""
