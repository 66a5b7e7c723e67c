"""`cyclic` and `pocket`, proved from their source for every n, by an invariant at the loop head.

k is any one row or iterate. Nothing else depends on it, so what is shown for k holds for all.
"""

import ast
from collections.abc import Iterable
from typing import Any

import z3

from pla_verified.proof import solver
from pla_verified.proof.algebra import ProofError
from pla_verified.proof.execution import Function, Path, Table, any_pass, cut, evaluate, execute
from pla_verified.proof.source import refuse
from pla_verified.proof.tracing import Code

VECTOR, INT, REAL = z3.DeclareSort("Vector"), z3.IntSort(), z3.RealSort()
X, Y = z3.Function("X", INT, VECTOR), z3.Function("Y", INT, REAL)
MISTAKE = z3.Function("is_mistake", VECTOR, VECTOR, REAL, z3.BoolSort())
UPDATE = z3.Function("update", VECTOR, VECTOR, REAL, REAL, VECTOR)
START, ETA = z3.Const("start", VECTOR), z3.Real("eta")
n, k, T, visits = z3.Ints("n k T visits")


class Conditions(list[str]):
    """The conditions that z3 has proved so far."""

    def show(self, what: str, premises: Iterable[Any], goal: Any) -> None:
        solver.show(what, premises, goal)
        if what not in self:
            self.append(what)

    def show_possible(self, premises: Iterable[Any]) -> None:
        if solver.find(premises, "the premises can all hold") is None:
            raise ProofError("the premises contradict one another, so the proof says nothing")


def _prelude(statements: list[ast.stmt], names: dict[str, Any]) -> Path:
    paths = execute(statements, Path(names))
    if len(paths) != 1 or paths[0].yielded:
        raise refuse(statements[0], "must lead straight to the loop")
    return paths[0]


class Cyclic:
    """The loop of `cyclic`, cut at its head. T counts its yields, and `visits` its passes."""

    def __init__(self, code: Code) -> None:
        function = code.functions["cyclic"]
        before, loop, after = cut(function, ast.While)
        if after:
            raise refuse(after[0])
        parameters = [arg.arg for arg in function.args.args]
        names = dict(zip(parameters, (START, Table(n, X), Table(n, Y), ETA), strict=True))
        names["is_mistake"] = Function((VECTOR, VECTOR, REAL), MISTAKE)
        names["update"] = Function((VECTOR, VECTOR, REAL, REAL), UPDATE)
        self.entry = _prelude(before, names)
        self.head, changed = any_pass(loop, self.entry)
        self.goes_on = evaluate(loop.test, self.head, z3.BoolSort())
        self.passes = execute(loop.body, Path(self.head.names))
        # Variables are known by their roles, so they may be renamed. A wrong guess only fails.
        integers = [name for name in changed if self.entry.names[name].sort() == INT]
        tested = {node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
        if len(integers) != 2:
            raise refuse(loop, "must keep a row number and a count of clean visits")
        self._roles = [parameters[0], *sorted(integers, key=lambda name: name in tested)]

    def state(self, path: Path) -> list[Any]:
        """w, i and clean."""
        return [path.names[name] for name in self._roles]

    def invariant(self, path: Path, T: Any, visits: Any) -> dict[str, Any]:
        w, i, clean = self.state(path)
        visits_ago = z3.If(k < i, i - k, i - k + n)
        return {
            "0 ≤ i < n and 0 ≤ clean ≤ n": z3.And(i >= 0, i < n, clean >= 0, clean <= n),
            "the last `clean` rows are right under w": z3.Implies(
                visits_ago <= clean, z3.Not(MISTAKE(w, X(k), Y(k)))
            ),
            "visits ≤ nT + clean": z3.And(T >= 0, visits <= n * T + clean),
        }

    @property
    def at_head(self) -> list[Any]:
        """What is known at the head of any pass."""
        return [k >= 0, k < n, *self.invariant(self.head, T, visits).values()]

    def prove(self) -> Conditions:
        done = Conditions()
        rows, (w, i, _) = [k >= 0, k < n], self.state(self.head)
        first_w, first_i, _ = self.state(self.entry)
        done.show_possible([*self.at_head, self.goes_on])
        begins = z3.And(first_w == START, first_i == 0, *self.entry.duties)
        done.show("it begins at row 0, with the given w", rows, begins)
        for part, claim in self.invariant(self.entry, 0, 0).items():
            done.show(f"at first, {part}", rows, claim)
        done.show("the loop's test cannot raise", self.at_head, z3.And(*self.head.duties))
        for path in self.passes:
            known = [*self.at_head, self.goes_on]
            done.show("every index is a row", known, z3.And(*path.duties))
            known += path.tests
            new_w, new_i, _ = self.state(path)
            match path.yielded:
                case []:
                    done.show("w changes only at a yield", known, new_w == w)
                case [(row, given)] if row.sort() == INT and given.sort() == VECTOR:
                    done.show("it updates only on a mistake", known, MISTAKE(w, X(i), Y(i)))
                    step = z3.And(row == i, new_w == UPDATE(w, X(i), Y(i), ETA), given == new_w)
                    done.show("it yields the row and the updated w", known, step)
                case _:
                    raise ProofError("a pass must yield one row and its w, or nothing")
            done.show("it goes on to the next row", known, new_i == z3.If(i + 1 < n, i + 1, 0))
            for part, claim in self.invariant(path, T + len(path.yielded), visits + 1).items():
                done.show(f"each pass keeps this true: {part}", known, claim)
        ended = [*self.at_head, z3.Not(self.goes_on)]
        done.show("at the exit, no row is a mistake", ended, z3.Not(MISTAKE(w, X(k), Y(k))))
        done.show("so visits ≤ n(T + 1)", self.at_head, visits <= n * (T + 1))
        return done


def prove_pocket(code: Code) -> Conditions:
    """Iterate 0 is the start, and iterate m the m-th of the stream. `at` numbers the pocket's."""
    function = code.functions["pocket"]
    before, loop, after = cut(function, ast.For)
    start, stream, counter = (arg.arg for arg in function.args.args)
    iterate, errors = z3.Function("iterate", INT, VECTOR), z3.Function("errors", VECTOR, INT)
    match loop, after:
        case ast.For(ast.Name(item), ast.Name(source)), [ast.Return(ast.Name(best))] if (
            source == stream
        ):
            pass
        case _:
            raise refuse(function, "must loop over the stream, and then return a variable")
    names = {start: iterate(0), stream: object(), counter: Function((VECTOR,), errors)}
    entry = _prelude(before, names)
    head, changed = any_pass(loop, entry)
    counts = [name for name in changed if entry.names[name].sort() == INT]
    if len(counts) != 1 or item in entry.names or best not in changed or best in counts:
        raise refuse(loop, "must keep the best w and its number of errors")
    m, at = z3.Ints("m at")

    def earliest_best(w: Any, m: Any, at: Any) -> dict[str, Any]:
        rival = errors(iterate(k))
        return {
            "the pocket holds an iterate": z3.And(at >= 0, at <= m, w == iterate(at)),
            "no iterate so far has fewer errors": z3.Implies(k <= m, errors(w) <= rival),
            "every earlier one has more": z3.Implies(k < at, errors(w) < rival),
        }

    def invariant(path: Path, m: Any, at: Any) -> dict[str, Any]:
        w, fewest = evaluate(ast.Name(best), path, VECTOR), path.names[counts[0]]
        return earliest_best(w, m, at) | {"its count is the true one": fewest == errors(w)}

    done = Conditions()
    known = [k >= 0, *invariant(head, m, at).values()]
    done.show_possible(known)
    for part, claim in invariant(entry, 0, 0).items():
        done.show(f"at first, {part}", [k >= 0], claim)
    new_at = z3.If(errors(iterate(m + 1)) < errors(iterate(at)), m + 1, at)
    for path in execute(loop.body, Path(head.names | {item: iterate(m + 1)})):
        for part, claim in invariant(path, m + 1, new_at).items():
            done.show(f"each pass keeps this true: {part}", [*known, *path.tests], claim)
    return done
