"""`verify` and `prove`. They import the proof when they run, because sympy is slow to load."""

import textwrap
from dataclasses import asdict
from typing import Any

import click

from pla_verified.auditing import audit
from pla_verified.cli import files, options, output
from pla_verified.cli.output import about, finish, line, note
from pla_verified.display import decimal, quoted
from pla_verified.examples import SIX_POINTS
from pla_verified.margin import max_margin
from pla_verified.margin.certificate import Margin
from pla_verified.readers.source import name_of
from pla_verified.training.options import checked
from pla_verified.training.results import Run
from pla_verified.training.runs import NotSeparableError, train

_RUN_KEYS = ("updates", "last_row", "weights", "stop", "separates", "errors", "seed")


def _verdicts(outcomes: list[Any]) -> list[str]:
    lines, explained = [], set()
    for outcome in outcomes:
        if outcome.proved:
            lines.append(f"proved  {outcome.name:19}{outcome.summary}")
            continue
        lemma = outcome.failure.lemma
        if lemma == outcome.name:
            text = str(outcome.failure)
        elif lemma in explained or any(other.name == lemma for other in outcomes):
            text = f"it rests on `{lemma}`, which failed"
        else:
            text = f"it rests on `{lemma}`: {outcome.failure}"
        explained.add(lemma)
        lines.append(f"FAILED  {outcome.name:19}{text}")
    return lines


def _theorem_fields(outcome: Any) -> dict[str, Any]:
    fields = {"name": outcome.name, "statement": " ".join(outcome.statement)}
    failure = outcome.failure and {"lemma": outcome.failure.lemma, "message": str(outcome.failure)}
    return fields | {"proved": outcome.proved, "failure": failure}


def _step_by_step(outcome: Any) -> list[str]:
    from pla_verified.proof import notation

    lines = ["", *outcome.statement, ""]
    if not outcome.facts:
        return [*lines, "z3 proved, from the source of core.py:"] + [
            f"{f'({number})':>5} {text}" for number, text in enumerate(outcome.conditions, 1)
        ]
    lines.append("The kernel accepted these steps. [n] is the larger side of (n) less the smaller.")
    for step in notation.steps(outcome.facts):
        lines.append(f"{f'({step.number})':>5} {notation.formula(step.fact.claim)}")
        lines += textwrap.wrap(step.reason, 100, initial_indent=" " * 8, subsequent_indent=" " * 10)
    lines += ["", "z3 proved each algebraic step again, without its certificate."]
    if outcome.example:
        values = ", ".join(f"{notation.letter(k)} = {v}" for k, v in outcome.example.items())
        lines.append(f"The hypotheses can all hold: {values}.")
    return lines


@click.command()
@click.argument("theorem", required=False)
@options.as_json
def prove(theorem: str | None, as_json: bool) -> None:
    """Check every theorem, or show one step by step.

    The theorems are checked against the source of core.py as it is now.
    """
    from pla_verified.proof.catalogue import NAMES, Prover

    names = NAMES if theorem is None else ("-".join(theorem.lower().replace("_", " ").split()),)
    if names[0] not in NAMES:
        raise click.UsageError(f"no theorem is called {quoted(theorem)}. Try {', '.join(NAMES)}.")
    prover = Prover()
    outcomes = list(map(prover.check, names))
    passed, lines = all(outcome.proved for outcome in outcomes), _verdicts(outcomes)
    if passed and not theorem:
        lines += [
            *prover.caveats(),
            "",
            "For a statement and its steps, name it: pla-verified prove textbook",
        ]
    elif passed:
        lines += prover.caveats() if "η" in outcomes[0].summary else []
        lines += _step_by_step(outcomes[0])
    fields = {"passed": passed, "theorems": list(map(_theorem_fields, outcomes))}
    finish(as_json, fields, lines, passed)


def _margin_lines(margin: Margin, run: Run | None) -> list[str]:
    if margin.margin_sq is None or margin.margin_sq_upper is None or margin.bound is None:
        return output.witness_lines(margin.witness or ())
    text = f"R² {about(margin.radius_sq)}, ρ² {about(margin.margin_sq)}"
    if margin.optimal:
        lines = [line("Margin", f"{text}, certified to be the best")]
    else:
        lines = [
            line("Margin", f"{text}, certified for one separator"),
            line(
                "",
                f"an enclosure: the best ρ² is at most {decimal(margin.margin_sq_upper)}",
            ),
        ]
    if run is None or any(run.start):
        return [
            *lines,
            line("Bound", f"R²/ρ² {about(margin.bound)}, for runs that start from zero"),
        ]
    sign = "≤" if run.updates <= margin.bound else ">"
    return [*lines, line("Bound", f"T = {run.updates:,} {sign} R²/ρ² {about(margin.bound)}")]


@click.command()
@click.argument("file", required=False)
@options.together(options.of_a_run, files.plot, options.as_json)
def verify(file: str | None, plot: str | None, as_json: bool, **given: Any) -> None:
    """Check the proof, run PLA, and audit the run.

    Each update is held against the theorem. With no FILE it uses six built-in points.
    """
    from pla_verified.proof.catalogue import NAMES, Prover

    files.check_outputs([file], plot=plot)
    data = options.embedded(*SIX_POINTS, given) if file is None else options.load(file, given)
    training = options.for_training(given)
    checked(data._width, **{name: value for name, value in training.items() if name != "seed"})
    prover = Prover()
    if broken := [outcome for outcome in map(prover.check, NAMES) if not outcome.proved]:
        lines = [line("Proof", "FAILED, so core.py was not run"), *_verdicts(broken)]
        fields = {"passed": False, "theorems": list(map(_theorem_fields, broken))}
        return finish(as_json, fields, lines, passed=False)
    lines = [
        line(
            "Proof", f"T ≤ {prover.bound()}, derived from core.py; all {len(NAMES)} theorems proved"
        ),
        output.data_line("six built-in points" if file is None else name_of(file), data),
    ]
    margin = max_margin(data)
    fields = output.data_fields(data) | options.given(asdict(margin)) | dict.fromkeys(_RUN_KEYS)
    fields |= {name: getattr(margin, name) for name in ("margin_sq", "bound", "optimal")}
    try:
        run = train(data, **training)
    except NotSeparableError:
        lines += [*_margin_lines(margin, None), output.NEVER_STOPS]
        if plot:
            note("there is no run to draw")
        return finish(as_json, fields | {"passed": False}, lines, passed=False)
    report = audit(run)
    lines += output.run_lines(run) + _margin_lines(margin, run)
    lines.append(line("Audit", "this run is certified" if report.passed else "FAILED"))
    lines += [f"  {check}" for check in report.checks]
    if file is None:
        lines += ["", "To verify your own data: pla-verified verify FILE"]
    if plot:
        files.draw(plot, run)
    fields |= output.run_fields(run) | {"checks": list(map(asdict, report.checks))}
    finish(as_json, fields | {"passed": report.passed}, lines, report.passed)
