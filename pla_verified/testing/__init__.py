"""Tools for testing perceptrons: data for hypothesis, and checks of other people's code."""

from pla_verified.testing.pla import check_pla
from pla_verified.testing.pockets import check_pocket
from pla_verified.testing.strategies import inseparable_datasets, separable_datasets
from pla_verified.testing.verdict import CheckReport

__all__ = ["CheckReport", "check_pla", "check_pocket", "inseparable_datasets", "separable_datasets"]
