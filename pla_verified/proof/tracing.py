"""The real `h`, `is_mistake` and `update`, run on symbols."""

import ast
from types import SimpleNamespace
from typing import Any

import sympy

from pla_verified import core
from pla_verified.guarantees import Relation
from pla_verified.proof.algebra import ProofError, Vector, polynomial
from pla_verified.proof.source import admit, refuse, refuse_file


class Code:
    """One version of core.py."""

    def __init__(self, source: str) -> None:
        self._names: dict[str, Any] = {}
        try:
            self.functions = admit(source)
            exec(source, self._names)  # it is on the allow-list, so this only defines the functions
        except (SyntaxError, NameError, TypeError) as error:
            raise refuse_file(f"core.py does not load: {error}") from None
        # Sign is left as a mark on its argument; no arithmetic works on the mark.
        sign = SimpleNamespace(sign=lambda score: SimpleNamespace(sign_of=score))
        self._names.update(np=sign)
        self._names["__builtins__"] = {}
        for node in ast.walk(self.functions["h"]):
            if isinstance(node, ast.Call) and ast.unparse(node.func) != "np.sign":
                raise refuse(node)

    def require_running(self) -> None:
        """Refuse to speak for a core that was imported before its file changed, or was patched."""
        for name in self.functions:
            if getattr(getattr(core, name), "__code__", None) != self._names[name].__code__:
                raise refuse_file(f"the `{name}` that runs is not the one in core.py: restart")

    def _call(self, name: str, returns: Any, *arguments: Any) -> Any:
        try:
            result = self._names[name](*arguments)
        except (ProofError, TypeError, AttributeError, NameError) as error:
            raise refuse(self.functions[name], f"cannot be traced: {error}") from None
        if not isinstance(result, returns):
            raise refuse(self.functions[name], "does not return what its name says")
        return result

    def score(self, w: Vector, x: Vector) -> Any:
        """The number whose sign is h(x)."""
        return polynomial(getattr(self._call("h", SimpleNamespace, w, x), "sign_of", None))

    def is_mistake(self, w: Vector, x: Vector, y: Any) -> Relation:
        """The condition for an update."""
        test = self._call("is_mistake", sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge, w, x, y)
        return Relation(test.lhs, test.rel_op, test.rhs)

    def update(self, w: Vector, x: Vector, y: Any, eta: Any) -> Vector:
        """The weights after an update."""
        result: Vector = self._call("update", Vector, w, x, y, eta)
        return result
