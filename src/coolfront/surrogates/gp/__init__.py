"""A Gaussian process that averages over what twenty runs cannot pin down.

The transform of the response, the coding of the variables, the kernel's scales and the noise are
all uncertain. A fit is a small ensemble drawn from their posterior.
"""

from coolfront.surrogates.gp.ensemble import GaussianProcess

__all__ = ["GaussianProcess"]
