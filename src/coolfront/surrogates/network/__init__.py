"""Small neural networks, trained by Levenberg-Marquardt."""

from coolfront.surrogates.network.ensemble import Network

__all__ = ["Network"]
