"""The tree value type, its text notations, and conversion from other objects."""
