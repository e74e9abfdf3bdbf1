"""The page of results. It has no script and loads nothing."""

from collections.abc import Collection
from html import escape
from pathlib import Path
from urllib.parse import quote

from ledger import Ledger, Result, Status, replace

STYLE = Path(__file__).with_name("page.css").read_text()
COST_HEADS = "".join(
    f'<th class="number">{name}</th>'
    for name in ["Calls", "Tokens in", "Of those, cached", "Tokens out", "Seconds"]
)


def score(results: Collection[Result]) -> str:
    passed = sum(result.status is Status.PASS for result in results)
    return f"{passed} of {sum(result.is_final for result in results)} passed"


def write(ledger: Ledger, chosen: list[str]) -> Path:
    setup, results = ledger.setup, ledger.results
    names = sorted({*results, *chosen})
    open_tasks = sum(not ledger.has_finished(name) for name in names)
    suites: dict[str, list[Result]] = {}
    for name in sorted(results):
        suites.setdefault(name.partition("/")[0], []).append(results[name])
    suites["In all"] = list(results.values())
    totals = "\n".join(
        f"<tr><th>{escape(suite)}</th><td>{score(own)}</td>{_costs(own)}</tr>"
        for suite, own in suites.items()
    )
    rows = "\n".join(_row(name, results.get(name)) for name in names)
    model = escape(str(setup["model"]))
    text = f"""\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evaluation of {model}</title>
<style>{STYLE}</style>
<h1>{score(results.values())}{f", {open_tasks} to go" if open_tasks else ""}</h1>
<p><b>{model}</b></p>
<p>Each task had up to {setup["calls"]:,} calls, {setup["tokens"]:,} tokens and
{setup["seconds"]:,} seconds. The seed for MiniWoB++ was {setup["seed"]}.</p>
<p>{ledger.spent:,} tokens were spent, counting tries that gave no result.</p>
<table id="totals">
<tr><th>Suite</th><th>Result</th>{COST_HEADS}</tr>
{totals}
</table>
<table id="tasks">
<tr><th>Task and its timeline</th><th>Result</th>{COST_HEADS}<th>Remarks</th></tr>
{rows}
</table>
</html>
"""
    path = ledger.folder / "index.html"
    replace(path, text)
    return path


def _row(name: str, result: Result | None) -> str:
    title = escape(name)
    if result is None:
        return f'<tr><th>{title}</th><td colspan="7">not run</td></tr>'
    if result.timeline:
        title = f'<a href="{quote(result.timeline)}">{title}</a>'
    said = "".join(
        f"<dt>{label}</dt><dd>{escape(text)}</dd>"
        for label, text in [
            ("Instruction", result.instruction),
            ("Last reply", result.answer),
        ]
        if text
    )
    details = (
        said and f"<details><summary>What was said</summary><dl>{said}</dl></details>"
    )
    return (
        f'<tr><th>{title}</th><td class="{result.status}">{result.status}</td>{_costs([result])}'
        f'<td><div class="remarks">{escape(result.remarks)}</div>{details}</td></tr>'
    )


def _costs(results: list[Result]) -> str:
    counts = ["calls", "input_tokens", "cached_tokens", "output_tokens"]
    figures = [
        f"{sum(getattr(result, count) for result in results):,}" for count in counts
    ]
    figures.append(f"{sum(result.seconds for result in results):,.1f}")
    return "".join(f'<td class="number">{figure}</td>' for figure in figures)
