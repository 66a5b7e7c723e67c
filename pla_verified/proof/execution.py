"""Runs pieces of the core's loops on z3 values, along every path."""

import ast
import operator
from dataclasses import dataclass, field, replace
from typing import Any

import z3

from pla_verified.proof.source import refuse

_ON_INTEGERS: dict[type, Any] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: operator.mod},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne},
}


@dataclass(frozen=True)
class Table:
    """A sequence that can be measured and indexed."""

    length: Any
    item: Any


@dataclass(frozen=True)
class Function:
    """A function without side effects, the sorts of its arguments, and its meaning."""

    sorts: tuple[Any, ...]
    meaning: Any


@dataclass(frozen=True)
class Path:
    """One way through some statements: its variables, the tests that it passed, what it yielded."""

    names: dict[str, Any]
    tests: tuple[Any, ...] = ()
    yielded: tuple[Any, ...] = ()
    # What must hold for Python not to raise, or wrap an index. All branches share the list.
    duties: list[Any] = field(default_factory=list)

    def owe(self, condition: Any) -> None:
        self.duties.append(z3.Implies(z3.And(*self.tests), condition))


def cut(function: ast.FunctionDef, kind: Any) -> tuple[list[ast.stmt], Any, list[ast.stmt]]:
    """The statements before a function's loop, the loop, and those after it."""
    for at, loop in enumerate(function.body):
        if isinstance(loop, kind) and not loop.orelse:
            return function.body[:at], loop, function.body[at + 1 :]
    raise refuse(function, "has no plain loop")


def any_pass(loop: ast.stmt, path: Path) -> tuple[Path, list[str]]:
    """The state at the head of any pass: whatever the loop assigns to could be anything."""
    stores = (n for n in ast.walk(loop) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store)
    changed = sorted({name.id for name in stores} & path.names.keys())
    if not all(z3.is_expr(path.names[name]) for name in changed):
        raise refuse(loop, "assigns to its data")
    fresh = {name: z3.FreshConst(path.names[name].sort(), name) for name in changed}
    return Path(path.names | fresh), changed


def execute(statements: list[ast.stmt], path: Path) -> list[Path]:
    """Every path through these statements."""
    paths = [path]
    for statement in statements:
        paths = [after for before in paths for after in _statement(statement, before)]
    return paths


def _statement(node: ast.stmt, path: Path) -> list[Path]:
    match node:
        case ast.Pass():
            return [path]
        case ast.Assign([ast.Name() as target], value):
            return [_assign(path, [target], [value])]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            return [_assign(path, targets, values)]
        case ast.Expr(ast.Yield(ast.Tuple(values))):
            item = tuple(evaluate(value, path) for value in values)
            return [replace(path, yielded=(*path.yielded, item))]
        case ast.If(test, body, orelse):
            passed = evaluate(test, path, z3.BoolSort())
            return [
                *execute(body, replace(path, tests=(*path.tests, passed))),
                *execute(orelse, replace(path, tests=(*path.tests, z3.Not(passed)))),
            ]
    raise refuse(node)


def _assign(path: Path, targets: list[ast.expr], values: list[ast.expr]) -> Path:
    names = dict(path.names)
    for target, value in zip(targets, values, strict=True):
        if not isinstance(target, ast.Name):
            raise refuse(target)
        old = path.names.get(target.id)
        if old is not None and not z3.is_expr(old):
            raise refuse(target, "may not be assigned to")
        # A variable keeps its sort, so that a fresh constant can stand for it at the loop head.
        names[target.id] = evaluate(value, path, None if old is None else old.sort())
    return replace(path, names=names)


def evaluate(node: ast.expr, path: Path, sort: Any = None) -> Any:
    """The z3 value of an expression, which must have this sort if one is given."""
    value = _expression(node, path)
    if not z3.is_expr(value) or (sort is not None and value.sort() != sort):
        raise refuse(node, "has a type that is not allowed here")
    return value


def _expression(node: ast.expr, path: Path) -> Any:
    known = path.names
    match node:
        case ast.Constant(int(value)):
            return z3.IntVal(value)
        case ast.Name(name):
            if name not in known:
                raise refuse(node, "may have no value here")
            return known[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -evaluate(operand, path, z3.IntSort())
        case ast.UnaryOp(ast.Not(), operand):
            return z3.Not(evaluate(operand, path, z3.BoolSort()))
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            if type(op) in _ON_INTEGERS:
                a, b = evaluate(left, path, z3.IntSort()), evaluate(right, path, z3.IntSort())
                if isinstance(op, ast.Mod):
                    path.owe(b > 0)  # where z3's remainder is Python's
                return _ON_INTEGERS[type(op)](a, b)
        case ast.Subscript(ast.Name(name), index) if isinstance(known.get(name), Table):
            at = evaluate(index, path, z3.IntSort())
            path.owe(z3.And(at >= 0, at < known[name].length))
            return known[name].item(at)
        case ast.Call(ast.Name("len"), [ast.Name(name)]) if isinstance(known.get(name), Table):
            return known[name].length
        case ast.Call(ast.Name(name), given) if isinstance(known.get(name), Function):
            if len(given) == len(known[name].sorts):
                pairs = zip(given, known[name].sorts, strict=True)
                return known[name].meaning(*(evaluate(value, path, sort) for value, sort in pairs))
    raise refuse(node)
