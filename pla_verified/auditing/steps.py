"""The checks that look at every update, or at every row."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from pla_verified import guarantees
from pla_verified.auditing.report import Check
from pla_verified.dataset import Dataset
from pla_verified.display import count, decimal, sides, vector
from pla_verified.guarantees import Relation
from pla_verified.integers import Array, blocks, clear_denominators, fractions, product, row_dots
from pla_verified.margin.certificate import Margin
from pla_verified.progress import Progress
from pla_verified.training.path import Scaled, walk
from pla_verified.training.results import Pocket, Run

NO_SEPARATOR = "no separator exists"
NOT_FROM_ZERO = "it assumes a zero start"
_CLAIMS = {
    "mistakes": "each update was on a mistake",
    "weights": "the weights are the start plus the updates",
    "alignment": "w_f·w grows by at least ηρ at each update",
    "norm": "‖w‖² grows by at most η²R² at each update",
    "cosine": "cos(w_f, w) ≥ √t·ρ/R after each update",
}


def wrong(scores: Array, y: Array, sign0: int | None) -> Array:
    """Which of these values of y·(w·x) are mistakes."""
    return np.asarray((scores < 0) | ((scores == 0) & (y != (sign0 or 0))), dtype=bool)


def exact_errors(data: Dataset, weights: Sequence[Fraction], sign0: int | None) -> Array:
    """The rows that these weights get wrong."""
    scores = product(data._signed(slice(None)), clear_denominators(weights)[0])
    return np.flatnonzero(wrong(scores, data._y, sign0))


def first_non_mistake(
    data: Dataset, start: Scaled, rows: Sequence[int], sign0: int | None, block: Any
) -> Check | None:
    """The first update, in one block of a walk, that corrected a row which was right."""
    done, Z, W = block
    scores = row_dots(W[:-1], Z)
    legal = wrong(scores, data._y[np.asarray(rows[done : done + len(Z)])], sign0)
    if legal.all():
        return None
    at = int(legal.argmin())
    score = decimal(scores[at] * start.unit * data._rows.unit)
    cause = f"y·(w·x) = {score} > 0" if scores[at] else f"a zero score predicts {sign0:+}"
    message = f"update {done + at + 1}: row {rows[done + at]} was no mistake, as {cause}"
    return Check("mistakes", "failed", message, done + at)


def every_update(run: Run, margin: Margin) -> list[Check]:
    """The lemmas, at each update as recomputed, and from end to end on the reported weights."""
    data, start, T = run.data, run._scaled, run.updates
    found: dict[str, Check] = {}

    def hold(name: str, relation: Relation, done: int, unit: Fraction, span: str = "") -> None:
        """Keep a lemma's first failure. `unit` turns its two sides back into real numbers."""
        holds = np.atleast_1d(relation.holds)
        if name not in found and not holds.all():
            at = int(holds.argmin())
            left, right = (
                np.atleast_1d(side)[at] * unit for side in (relation.left, relation.right)
            )
            where = span or f"update {done + at + 1}"
            message = f"{where}: needs {sides(left, relation.op, right)} ({_CLAIMS[name]})"
            found[name] = Check(name, "failed", message, done + at if T else None)

    R2 = int(margin.radius_sq / data._rows.unit**2)
    if margin.separator:
        u, common = clear_denominators(margin.separator)
        rho = int(common / data._rows.unit)  # the separator's smallest score is 1
        gains = start.eta * product(data._signed(slice(None)), u).astype(object)
        P = np.array([u @ start.w], dtype=object)
    else:
        found |= {name: Check(name, "skipped", NO_SEPARATOR) for name in ("alignment", "cosine")}
    if any(run.start):
        found.setdefault("cosine", Check("cosine", "skipped", NOT_FROM_ZERO))

    w = start.w
    with Progress("updates audited", T) as progress:
        for block in walk(data, start, run.rows):
            done, Z, W = block
            if failure := first_non_mistake(data, start, run.rows, run._options.sign0, block):
                found.setdefault("mistakes", failure)
            w, norms = W[-1], row_dots(W, W)
            hold("norm", guarantees.norm(norms[:-1], norms[1:], start.eta, R2), done, start.unit**2)
            if margin.separator:
                P = np.cumsum(np.append(P[-1:], gains[np.asarray(run.rows[done : done + len(Z)])]))
                rises = guarantees.alignment(P[:-1], P[1:], start.eta, rho)
                hold("alignment", rises, done, start.unit / common)
                t = np.arange(done + 1, done + len(Z) + 1).astype(object)
                # If the block's worst values pass together, each of its updates passes.
                if not guarantees.cosine(t[-1], max(P[1:].min(), 0), norms.max(), rho, R2):
                    unit = (start.unit * data._rows.unit / common) ** 2
                    hold("cosine", guarantees.cosine(t, P[1:], norms[1:], rho, R2), done, unit)
            progress.show(done)

    if run.weights != (expected := fractions(w, start.unit)):
        message = f"the updates add up to {vector(expected)}, not to {vector(run.weights)}"
        found["weights"] = Check("weights", "failed", message)
    first, last, eta = np.array(run.start), np.array(run.weights), run._options.eta
    span, one = f"over all {count(T, 'update')}", Fraction(1)
    hold(
        "norm",
        guarantees.norm(first @ first, last @ last, eta, margin.radius_sq, T),
        T - 1,
        one,
        span,
    )
    if margin.separator:
        w_f = np.array(margin.separator)
        hold(
            "alignment", guarantees.alignment(w_f @ first, w_f @ last, eta, 1, T), T - 1, one, span
        )
    return [found.get(name, Check(name, "passed", claim)) for name, claim in _CLAIMS.items()]


def separation(run: Run) -> Check:
    """A run that claims to separate must do so."""
    if run.stop != "separated":
        return Check("separation", "skipped", f"the run stopped on its {run.stop}, and claims none")
    errors = exact_errors(run.data, run.weights, run._options.sign0)
    if not len(errors):
        return Check("separation", "passed", "the last weights get every row right")
    score = np.array(run.weights) @ run.data._signed(errors[0]).astype(object) * run.data._rows.unit
    message = f"after update {run.updates}: row {errors[0]} needs y·(w·x) = {sides(score, '>', 0)}"
    return Check("separation", "failed", message)


def best_iterate(best: Pocket) -> Check:
    """The pocket must hold the earliest iterate with the fewest errors."""
    run, data = best.last, best.data
    start, sign0, Z = run._scaled, run._options.sign0, data._signed(slice(None))
    fewest, at, w = len(exact_errors(data, run.start, sign0)), 0, start.w
    for done, _, W in walk(data, start, run.rows):
        for part in blocks(len(W), len(Z), cells=2**21):
            counts = wrong(product(Z, W[part].T), data._y[:, None], sign0).sum(axis=0)
            if counts.min() < fewest:
                place = part.start + int(counts.argmin())
                fewest, at, w = int(counts.min()), done + place, W[place]
    truth = f"the earliest best iterate, from update {at}, with {count(fewest, 'error')}"
    if (best.weights, best.found_at) == (fractions(w, start.unit), at):
        return Check("pocket", "passed", f"it holds {truth}")
    held = count(len(exact_errors(data, best.weights, sign0)), "error")
    return Check("pocket", "failed", f"it holds weights with {held}, and not {truth}")
