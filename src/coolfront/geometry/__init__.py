"""Closed outlines of cubic Bézier segments: their family, their checks and their files."""
