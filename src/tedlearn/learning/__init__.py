"""Learners of edit costs."""
