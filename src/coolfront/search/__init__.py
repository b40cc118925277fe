"""Choosing designs: sampling, fronts and strategies. Goals are costs here: lower is better."""
