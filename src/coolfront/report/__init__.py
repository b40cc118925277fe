"""A verdict as sentences, figures and one HTML file."""
