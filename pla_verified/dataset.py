"""Labelled points, held exactly."""

import copy
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from pla_verified import display, labels
from pla_verified.conversion import from_table
from pla_verified.integers import Array, clear_denominators, fractions, row_dots
from pla_verified.matrix import Matrix
from pla_verified.scalars import CellError, number, positive


class Dataset:
    """Points and their labels, copied and held exactly: 0.1 means 1/10.

    Args:
        X: One row for each point, without x0: lists, an array or a data frame.
        y: One label for each row. Of two classes, the later in sorted order is +1.
        x0: The constant put in front of each row. 0 gives a plane through the origin.
        scale: Multiplies each row, x0 included.
        normalize: Multiplies each row by 1/‖x‖, rounded to a float, before `scale`.
        classes: The negative and the positive label, where sorted order will not do.

    Attributes:
        X: The points as given, as tuples of `Fraction`.
        y: The labels, as +1 and -1.
        classes: The user's own labels for -1 and +1.
        features: The names of the columns, or `None`.
        target: The weights that labelled a generated set, for x0 = 1, or `None`.
        seed: The seed that drew a generated set, or `None`.
        notes: What `read` left out or assumed.
    """

    target: tuple[Fraction, ...] | None = None
    seed: int | None = None
    notes: tuple[str, ...] = ()
    _layout: Any = None  # set by `read`, so that a test file can be read the same way

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        x0: Any = 1,
        scale: Any = 1,
        normalize: bool = False,
        classes: Sequence[Any] | None = None,
    ) -> None:
        self.x0 = number(x0, "x0")
        self.scale = positive(scale, "scale")
        self.normalize = bool(normalize)
        self.features = column_names(X)
        self._points = X if isinstance(X, Matrix) else from_table(X, self.x0)
        y = _flat(y)
        if len(y) != len(self):
            raise ValueError(
                f"X and y have unequal lengths: {display.count(len(self), 'row')} "
                f"and {display.count(len(y), 'label')}"
            )
        try:
            self._y, self.classes = labels.encode(y, classes)
            if not self._y.all():
                first = int(np.argmin(self._y != 0))
                raise CellError(f"{display.quoted(y[first])} is not one of the classes", first)
        except CellError as error:
            raise ValueError(f"y[{error.index}]: {error}") from None

    def __len__(self) -> int:
        return int(self._points.shape[0])

    def __repr__(self) -> str:
        size = f"{display.count(len(self), 'row')} × {display.count(self._width - 1, 'feature')}"
        negative, positive = map(display.quoted, self.classes)
        return display.encodable(f"Dataset({size}, -1 is {negative}, +1 is {positive})")

    @cached_property
    def X(self) -> tuple[tuple[Fraction, ...], ...]:
        return tuple(fractions(row[1:], self._points.unit) for row in self._points.ints)

    @cached_property
    def y(self) -> tuple[int, ...]:
        return tuple(self._y.tolist())

    @property
    def _width(self) -> int:
        return int(self._points.shape[1])

    @cached_property
    def _rows(self) -> Matrix:
        """The rows that PLA sees: with x0, normalized and scaled."""
        rows = _normalized(self._points) if self.normalize else self._points
        return rows if self.scale == 1 else rows.times(self.scale)

    def _signed(self, rows: Any) -> Array:
        """y·x for some rows, in the integers of `_rows`."""
        return np.asarray(self._rows.take(rows) * self._y[rows, None])

    def _with_x0(self, x0: Fraction) -> "Dataset":
        if x0 == self.x0:
            return self
        other = copy.copy(self)
        other.x0, other._points = x0, self._points.with_x0(x0)
        vars(other).pop("_rows", None)
        return other


def require_dataset(data: object) -> None:
    """Refuse bare arrays and file names, and say what to do with them."""
    if not isinstance(data, Dataset):
        raise ValueError(
            f"expected a Dataset, not {type(data).__name__}: use Dataset(X, y) or read(path)"
        )


def column_names(X: Any) -> tuple[str, ...] | None:
    """The names of a data frame's columns."""
    return tuple(map(str, X.columns)) if hasattr(X, "columns") else None


def _flat(y: Any) -> Any:
    if np.ma.is_masked(y):
        raise ValueError("y has masked labels; fill them in or leave out their rows")
    if hasattr(y, "__array__"):
        y = np.asarray(y)
        y = y[:, 0] if y.shape[1:] == (1,) else y
        if y.ndim == 1:
            return y
    elif hasattr(y, "__iter__") and not isinstance(y, str | dict | set):
        return list(y)
    raise ValueError("y must be a flat list with one label for each row")


def _normalized(points: Matrix) -> Matrix:
    precise = Context(prec=60)
    factors = []
    for length_sq in fractions(row_dots(points.ints, points.ints), points.unit**2):
        top, bottom = (length_sq or Fraction(1)).as_integer_ratio()
        factor = precise.sqrt(precise.divide(bottom, top))
        # Beyond the range of floats, keep as many digits as a float would.
        in_range = abs(factor.adjusted()) < 307
        factors.append(number(float(factor)) if in_range else Fraction(Context(17).plus(factor)))
    stretch, common = clear_denominators(factors)
    return Matrix(points.ints.astype(object) * stretch[:, None], points.unit / common)
