"""Files to trees, and trees to files."""
