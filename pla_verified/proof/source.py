"""The source of the core, admitted by an allow-list.

Tracing sees one path through a function and cannot see a change in place. So the source may hold
only constructs that mean the same on symbols as on numbers. Everything else is refused.
"""

import ast
import inspect

from pla_verified import core
from pla_verified.proof.algebra import ProofError

_PREAMBLE = {
    "from collections.abc import Callable, Iterable, Iterator",
    "from typing import Any",
    "import numpy as np",
    "Vector = Any",
    "Number = Any",
}
_FORMULA = (
    *(ast.Assign, ast.Return, ast.Name, ast.Load, ast.Store, ast.Constant),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.MatMult, ast.UnaryOp, ast.USub),
    *(ast.Compare, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)
_LOOP = (*_FORMULA, ast.If, ast.Pass, ast.Call, ast.Tuple, ast.Not, ast.Eq, ast.NotEq)
_ALLOWED = {
    "h": (*_FORMULA, ast.Call, ast.Attribute),
    "is_mistake": _FORMULA,
    "update": _FORMULA,
    "cyclic": (*_LOOP, ast.While, ast.Expr, ast.Yield, ast.Subscript, ast.Mod),
    "pocket": (*_LOOP, ast.For),
}
_ANNOTATION = (ast.Name, ast.Load, ast.Subscript, ast.Tuple, ast.List)
_PARAMETERS = {
    "h": (2, 0),
    "is_mistake": (3, 0),
    "update": (4, 1),
    "cyclic": (4, 1),
    "pocket": (3, 0),
}
_GLOBALS = {"np", "len", *_ALLOWED}


def refuse_file(cause: str) -> ProofError:
    """The error for source that the proof tools cannot read faithfully."""
    error = ProofError(cause)
    error.lemma = "source"
    return error


def refuse(node: ast.AST, cause: str = "is not on the allow-list") -> ProofError:
    """The same, for one piece of it."""
    text = ast.unparse(node).splitlines()[0]
    return refuse_file(f"core.py, line {getattr(node, 'lineno', '?')}: `{text}` {cause}")


def live_source() -> str:
    """The text of the installed core.py."""
    return inspect.getsource(core)


def admit(source: str) -> dict[str, ast.FunctionDef]:
    """The core's functions, without their docstrings, if the whole file is on the allow-list."""
    functions: dict[str, ast.FunctionDef] = {}
    module = ast.parse(source)
    for node in _without_docstring(module):
        if isinstance(node, ast.FunctionDef) and node.name in _ALLOWED.keys() - functions.keys():
            node.body = _without_docstring(node)
            _check_signature(node)
            for statement in node.body:
                _check(statement, statement, _ALLOWED[node.name])
            functions[node.name] = node
        elif ast.unparse(node) not in _PREAMBLE:
            raise refuse(node)
    if missing := {*_ALLOWED, "import numpy as np"} - {*functions, *map(ast.unparse, module.body)}:
        raise refuse_file(f"core.py lacks `{min(missing)}`")
    return functions


def _without_docstring(node: ast.Module | ast.FunctionDef) -> list[ast.stmt]:
    return node.body[ast.get_docstring(node) is not None :]


def _check_signature(function: ast.FunctionDef) -> None:
    args = function.args
    extras = args.posonlyargs or args.kwonlyargs or args.vararg or args.kwarg
    if (
        function.decorator_list
        or getattr(function, "type_params", None)
        or not function.body
        or extras
        or (len(args.args), len(args.defaults)) != _PARAMETERS[function.name]
        or any(arg.arg in _GLOBALS for arg in args.args)
    ):
        raise refuse(function)
    for default in args.defaults:
        if ast.unparse(default) != "1":
            raise refuse(default, "is not the textbook's default for eta, which is 1")
    for annotation in (function.returns, *(arg.annotation for arg in args.args)):
        if annotation:  # Python runs these too
            _check(annotation, annotation, _ANNOTATION)


def _check(node: ast.AST, around: ast.AST, allowed: tuple[type, ...]) -> None:
    around = node if hasattr(node, "lineno") else around
    match node:
        case ast.Constant(value) if type(value) is not int:
            raise refuse(around)
        case ast.Name(name, ast.Store()) if name in _GLOBALS:
            raise refuse(around, "may not be assigned to")
        case ast.Compare(ops=[_, _, *_]) | ast.Assign(targets=[_, _, *_]):
            raise refuse(around)
        case ast.Attribute() if ast.unparse(node) != "np.sign" or isinstance(node.ctx, ast.Store):
            raise refuse(around)
        case _ if not isinstance(node, allowed):
            raise refuse(around)
    for child in ast.iter_child_nodes(node):
        _check(child, around, allowed)
