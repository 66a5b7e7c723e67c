"""The perceptron and pocket algorithms, exact, with a proof checked against the code."""

from pla_verified.auditing import audit
from pla_verified.auditing.report import Report
from pla_verified.dataset import Dataset
from pla_verified.experiments import Experiment, repeat
from pla_verified.margin import max_margin
from pla_verified.margin.certificate import Margin
from pla_verified.readers import read
from pla_verified.training.results import Pocket, Run
from pla_verified.training.runs import NotSeparableError, pocket, train

__all__ = [
    "Dataset",
    "Experiment",
    "Margin",
    "NotSeparableError",
    "Pocket",
    "Report",
    "Run",
    "audit",
    "max_margin",
    "pocket",
    "read",
    "repeat",
    "train",
]
