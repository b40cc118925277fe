"""Models of the responses: arrays in, distributions out."""
