"""Surrogate-assisted thermal design."""
