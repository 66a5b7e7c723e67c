"""Guesses at why a PLA is wrong, from the kind of data that first shows it."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from pla_verified.dataset import Dataset
from pla_verified.testing.cases import SLOW, Case, bound
from pla_verified.testing.rounding import dot
from pla_verified.training.runs import train

NEVER_MOVES = "`<` for `<=`: at w = 0 every score is 0, so no row counts as a mistake."


def from_data(case: Case) -> str:
    """Simpler cases have passed, so what this one adds points to the fault."""
    if any(value % 1 for x in case.X for value in x):
        return "Integer weights, which cut off the fractions of an update."
    if len(case.X[0]) > 1:
        return "Only one coordinate is updated, or the score adds the bias once for each feature."
    return (
        "No bias, or a frozen one (if it expects the x0 column, say --augmented); a reversed "
        "update; 0/1 labels as the multiplier; or only one class's errors are corrected."
    )


def from_weights(case: Case, w: Sequence[Fraction], wrong: list[int]) -> str:
    """If w lies on the way of a correct cyclic run, the submission stopped too soon."""
    for sign0 in (None, -1, 1):
        run, passes = train(Dataset(*case), sign0=sign0), 1
        steps = zip(run.iterates(), pairwise([-1, -1, *run.rows]), strict=True)
        for t, (iterate, (before, row)) in enumerate(steps):
            passes += t > 1 and row <= before
            parallel = dot(w, iterate) > 0 and dot(w, iterate) ** 2 == dot(w, w) * dot(
                iterate, iterate
            )
            if not parallel or t == run.updates:
                continue
            cap = f"a silent cap: these are PLA's weights after {t:,} updates, in pass {passes:,}"
            if wrong == [row] and (bound(case) or 0) < 100:
                return f"It stops without testing the last corrected row again. Or it has {cap}."
            return f"It has {cap}. If the course prescribes a cap, declare it with --max-passes."
    return unseen(case) if any(w) else NEVER_MOVES


def unseen(case: Case) -> str:
    """For weights that tell nothing, or that a model keeps to itself."""
    if (bound(case) or 0) >= (bound(SLOW[0]) or 0):
        return "A silent cap on passes. If the course prescribes one, declare it with --max-passes."
    return f"It stops too soon, or its update is wrong. {from_data(case)}"
