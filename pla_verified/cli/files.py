"""The files that a command writes: never over one that it reads, nor over one another."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from pla_verified.dataset import Dataset
from pla_verified.display import printable
from pla_verified.experiments import Experiment
from pla_verified.margin import max_margin
from pla_verified.training.results import Pocket, Run

plot = click.option("--plot", metavar="OUT", help="Draw a figure to a .png, .svg or .pdf file.")


def check_outputs(inputs: list[str | None], **outputs: str | None) -> None:
    """Refuse a bad destination before the work, and not after it."""
    if inputs.count("-") > 1:
        raise click.UsageError("only one file can come from standard input")
    taken = [Path(name) for name in inputs if name and name != "-"]
    for option, name in outputs.items():
        if name is None:
            continue
        path, said = Path(name), f"--{option} {printable(name)}"
        if any(_same(path, other) for other in taken):
            raise click.UsageError(f"{said} would overwrite a file that this command uses")
        if option == "plot" and path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise click.UsageError(f"{said} must end in .png, .svg or .pdf")
        if name == "-" or path.is_dir() or not path.parent.is_dir():
            raise click.UsageError(f"{said} must be a file in a folder that exists")
        taken.append(path)


def _same(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def draw(path: str, result: Run | Pocket | Experiment, test: Dataset | None = None) -> None:
    """Save the figures that suit a result, side by side."""
    from matplotlib.figure import Figure

    from pla_verified import plotting

    panels: list[Callable[[Any, Any], Any]] = []
    if isinstance(result, Experiment):
        varies = len({row["updates"] for row in result.table}) > 1
        of = "test_error_rate" if test else "updates" if varies else "error_rate"
        panels += [partial(plotting.plot_histogram, of=of), plotting.plot_norms]
    else:
        theorem = isinstance(result, Run) and max_margin(result.data).separable
        panels += [plotting.plot_boundary] * (result.data._width == 3)
        panels += [plotting.plot_theorem] * theorem
        panels += [partial(plotting.plot_errors, test=test)] * bool(test or not theorem)
    figure = Figure(figsize=(6.4 * len(panels), 4.4), dpi=120, layout="constrained")
    for panel, ax in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        panel(result, ax)
    figure.savefig(path)
