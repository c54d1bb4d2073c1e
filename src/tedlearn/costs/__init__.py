"""What each edit costs."""
