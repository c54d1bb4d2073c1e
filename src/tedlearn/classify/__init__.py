"""Classifiers, their evaluation, and model files."""
