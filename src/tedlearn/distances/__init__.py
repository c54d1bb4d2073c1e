"""The public verbs, and the driver that feeds the kernels."""
