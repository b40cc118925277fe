"""A small finite-element core for 2D laminar flow and heat, on curved cubic triangles."""
