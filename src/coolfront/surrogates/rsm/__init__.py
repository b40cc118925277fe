"""Polynomial response surfaces by least squares, with fixed terms or a search for them."""

from coolfront.surrogates.rsm.surface import ResponseSurface

__all__ = ["ResponseSurface"]
