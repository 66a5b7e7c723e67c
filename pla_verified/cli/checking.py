"""`replay` and `check`: other people's perceptrons."""

import re
from dataclasses import asdict
from typing import Any

import click

from pla_verified.auditing.replay import replay as replay_rows
from pla_verified.cli import files, options, output
from pla_verified.cli.output import finish, line
from pla_verified.display import count, printable
from pla_verified.progress import Progress
from pla_verified.readers.source import name_of
from pla_verified.readers.traces import read_trace


@click.command()
@click.argument("file")
@click.argument("trace")
@click.option("--one-based", is_flag=True, help="TRACE counts rows from 1, and not from 0.")
@options.together(options.of_rules, options.of_steps, options.of_data, options.as_json)
def replay(file: str, trace: str, one_based: bool, as_json: bool, **given: Any) -> None:
    """Name the first illegal step in a list of corrected rows.

    TRACE lists the rows of FILE that some program corrected. Any order of mistakes is legal,
    unless --order is cyclic or first-mistake.
    """
    files.check_outputs([file, trace])
    data = options.load(file, given)
    rows = read_trace(trace, len(data), first=int(one_based))
    report = replay_rows(data, rows, **options.for_training(given))
    first = min((check.step for check in report.checks if check.step is not None), default=None)
    if first is not None:
        verdict = f"the first illegal step is update {first + 1:,}"
    else:
        verdict = "every step is legal" + ("" if report.passed else ", but it stopped too soon")
    lines = [
        output.data_line(name_of(file), data),
        line("Trace", f"{count(len(rows), 'update')}: {verdict}"),
        # Name each row as the trace does.
        *(
            "  " + re.sub(r"(?<=row )\d+", lambda row: str(int(row[0]) + one_based), str(check))
            for check in report.checks
        ),
    ]
    fields = {"passed": report.passed, "first_illegal_step": first, "updates": len(rows)}
    finish(as_json, fields | {"checks": list(map(asdict, report.checks))}, lines, report.passed)


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="FILE.py:FUNCTION...")
@click.option("--pocket", is_flag=True, help="Test a pocket: f(X, y, max_updates).")
@click.option("--augmented", is_flag=True, help="Pass X with the x0 column in front.")
@click.option("--returns", metavar="FORM", help="Such as b,w or w,b,updates. [worked out]")
@click.option("--max-passes", type=int, help="A cap on passes that the course prescribes.")
@click.option("--timeout", type=float, help="Seconds for one call on a small data set. [3]")
@options.as_json
def check(targets: tuple[str, ...], pocket: bool, as_json: bool, **given: Any) -> None:
    """Test someone's PLA or pocket, and show the smallest failure.

    Each target runs in a process of its own, with your rights: this is no security sandbox.
    """
    from pla_verified.testing import check_pla, check_pocket
    from pla_verified.testing.process import locate

    if pocket and given["max_passes"] is not None:
        raise click.UsageError("--max-passes cannot go with --pocket, whose budget is in updates")
    if len(targets) == 1:
        locate(targets[0])  # among several, a missing file is one more row
    checker: Any = check_pocket if pocket else check_pla
    reports = []
    with Progress("targets", len(targets)) as progress:
        for target in targets:
            reports.append(checker(target, **options.given(given)))
            progress.show(len(reports))
    lines = [str(reports[0])]
    if len(reports) > 1:
        width = max(len(printable(target)) for target in (*targets, "Target")) + 2
        lines = [f"{'Target':{width}}{'Verdict':9}Finding"]
        lines += [f"{printable(r.target):{width}}{r.verdict:9}{r._finding()}" for r in reports]
        lines += ["", "Check one target alone for its counterexample in full."]
    passed = all(report.passed for report in reports)
    finish(as_json, {"passed": passed, "results": list(map(asdict, reports))}, lines, passed)
