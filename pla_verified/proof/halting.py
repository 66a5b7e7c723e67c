"""The join: the kernel's bound and z3's loop invariant, made into one theorem by z3.

reached(w, T) means that the kernel's process can reach w in T steps. The kernel's facts enter as
formulas translated from the facts themselves, with all their hypotheses.
"""

from typing import Any

import z3

from pla_verified.guarantees import Relation
from pla_verified.proof import derivation, solver
from pla_verified.proof.algebra import Name, ProofError
from pla_verified.proof.kernel import Fact, Process
from pla_verified.proof.loops import (
    ETA,
    INT,
    MISTAKE,
    REAL,
    START,
    UPDATE,
    VECTOR,
    Conditions,
    Cyclic,
    T,
    X,
    Y,
    k,
    n,
    visits,
)
from pla_verified.proof.tracing import Code

_dot = z3.Function("dot", VECTOR, VECTOR, REAL)
_reached = z3.Function("reached", VECTOR, INT, z3.BoolSort())
_u, (_rho, _R) = z3.Const("u", VECTOR), z3.Reals("rho R")


def _at(claim: Relation, w: Any, row: Any) -> Any:
    """A claim of the kernel, about these weights after T updates and this row."""
    numbers = {"y": Y(row), "t": z3.ToReal(T), "eta": ETA, "rho": _rho, "R": _R}
    vectors = {"u": _u, "w": w, "x": X(row)}
    return solver.translate(claim, numbers.__getitem__, lambda a, b: _dot(vectors[a], vectors[b]))


def _separable(row: Any) -> Any:
    """The theorem's hypothesis on every row."""
    return z3.And(
        z3.Or(Y(row) == 1, Y(row) == -1),
        Y(row) * _dot(_u, X(row)) >= _rho,
        _dot(X(row), X(row)) <= _R * _R,
    )


def _is_pla(process: Process, code: Code) -> bool:
    """Whether the process starts from zero, counts its steps, and steps by the core's `update`."""
    w, t = Name("w"), derivation.t
    step = code.update(derivation.w, derivation.x, derivation.y, derivation.eta)
    return (
        process.start.keys() == {w, t}
        and process.inputs == {Name("x"), derivation.y}
        and (process.start[w].parts, process.start[t]) == ({}, 0)
        and (process.step[w].parts, process.step[t]) == (step.parts, t + 1)
    )


def prove_halting(code: Code, loop: Cyclic, convergence: Fact, exit: Fact) -> Conditions:
    """`loop.prove()` must have passed, because its invariant is a premise here."""
    processes = [h for h in convergence.hypotheses | exit.hypotheses if isinstance(h, Process)]
    if len(processes) != 1 or not _is_pla(processes[0], code):
        raise ProofError("the kernel's bound is about another process than the core's")
    w, i, _ = loop.state(loop.head)
    mistake = code.is_mistake(derivation.w, derivation.x, derivation.y)

    def instance(fact: Fact, row: Any) -> Any:
        given = [_reached(w, T) if h is processes[0] else _at(h, w, row) for h in fact.hypotheses]
        return z3.Implies(z3.And(*sorted(given, key=str)), _at(fact.claim, w, row))

    guard = z3.And(*sorted((_at(claim, w, i) for claim in processes[0].guard), key=str))
    # What `reached` and `is_mistake` mean. START is the zero vector.
    meanings = [
        _reached(START, 0),
        z3.Implies(z3.And(_reached(w, T), guard), _reached(UPDATE(w, X(i), Y(i), ETA), T + 1)),
        *(MISTAKE(w, X(row), Y(row)) == _at(mistake, w, row) for row in (i, k)),
    ]
    known = [_rho > 0, ETA > 0, _separable(i), _separable(k), *meanings]
    done = Conditions()
    at_first = _reached(loop.state(loop.entry)[0], 0)
    done.show("the loop starts where the kernel's process does", known, at_first)
    known += [*loop.at_head, _reached(w, T), instance(convergence, i), instance(exit, k)]
    done.show_possible([*known, loop.goes_on])
    for path in loop.passes:
        kept = _reached(loop.state(path)[0], T + len(path.yielded))
        what = "each pass leaves w alone, or is a step of that process"
        done.show(what, [*known, loop.goes_on, *path.tests], kept)
    most = _R * _R * _dot(_u, _u)
    done.show("so by `convergence`, Tρ² ≤ R²⟨u,u⟩ always", known, T * _rho * _rho <= most)
    # The two bounds cap the visits. z3 is complete on the reals, so show it there, and apply it.
    reals = t, rows, passes, cap = z3.Reals("t rows passes cap")
    bounds = z3.And(rows > 0, t * _rho * _rho <= cap, passes <= rows * (t + 1))
    capped = passes * _rho * _rho <= rows * (cap + _rho * _rho)
    solver.show("the two bounds cap the visits", [bounds], capped, "QF_NRA")
    ours = list(zip(reals, (z3.ToReal(T), z3.ToReal(n), z3.ToReal(visits), most), strict=True))
    what = "with visits ≤ n(T + 1), that caps the visits at n(R²⟨u,u⟩/ρ² + 1), so it halts"
    done.show(what, known, z3.substitute(bounds, *ours))
    ended = [*known, z3.Not(loop.goes_on)]
    done.show("and by `exit`, every row then has y⟨w,x⟩ > 0", ended, Y(k) * _dot(w, X(k)) > 0)
    return done
