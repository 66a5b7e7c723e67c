"""Questions for z3, and the kernel's claims in z3's terms."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add, mul
from typing import Any

import z3

from pla_verified.guarantees import COMPARE, Relation
from pla_verified.proof.algebra import ProofError, dot, polynomial

# Thousands of times what any question takes. Past it z3 says "unknown", and the theorem fails.
MILLISECONDS = 30_000


def translate(claim: Relation, number: Callable[..., Any], product: Callable[..., Any]) -> Any:
    """A claim as a z3 formula, given the meaning of each named number and each dot product."""

    def term(value: Any) -> Any:
        if value.is_Rational:
            return z3.RealVal(str(value))
        if value.is_Symbol:
            return number(value.name)
        if isinstance(value, dot):
            return product(*(name.name for name in value.args))
        if value.is_Pow:
            return reduce(mul, [term(value.base)] * int(value.exp), z3.RealVal(1))
        return reduce(add if value.is_Add else mul, map(term, value.args))

    return COMPARE[claim.op](term(polynomial(claim.left)), term(polynomial(claim.right)))


def find(formulas: Iterable[Any], what: str, logic: str | None = None) -> Any:
    """A model of the formulas, or None if there is none. If z3 cannot tell, that is a failure."""
    # A context of its own, so that z3's search does not depend on what it was asked before.
    context = z3.Context()
    solver = z3.SolverFor(logic, ctx=context) if logic else z3.SimpleSolver(ctx=context)
    solver.set(timeout=MILLISECONDS, ctrl_c=False)
    solver.add(z3.And(*formulas).translate(context))
    answer = solver.check()
    if answer == z3.unknown:
        raise ProofError(f'z3 answered "unknown" for "{what}"')
    return solver.model().translate(z3.main_ctx()) if answer == z3.sat else None


def show(what: str, premises: Iterable[Any], goal: Any, logic: str | None = None) -> None:
    """Prove the goal from the premises."""
    if find([*premises, z3.Not(goal)], what, logic) is not None:
        raise ProofError(f'z3 finds a counterexample to "{what}"')
