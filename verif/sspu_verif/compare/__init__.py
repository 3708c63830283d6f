"""Grading results against the model and the true function."""
