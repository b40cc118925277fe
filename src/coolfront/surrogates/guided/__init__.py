"""A Gaussian process that learns from guides: cheap sources that resemble the reference.

    reference(x) = slope * guide(x) + discrepancy(x)

This is Kennedy and O'Hagan's autoregressive model, on a warped scale and in units of the guide's
own spread. Hypotheses about the slope and the discrepancy compete by their evidence, and the
ordinary process, which ignores every guide, competes with them. docs/method.md gives the priors.
"""

from coolfront.surrogates.guided.process import GuidedProcess

__all__ = ["GuidedProcess"]
