"""The page that ``stats --report`` writes. It runs no script and loads nothing."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import islice

import wordspan
from wordspan.cli.display import charts
from wordspan.cli.display.summary import Summary
from wordspan.core.display import as_html, visible

_TOP_TOKENS, _TOKEN_LENGTH = 30, 24

_STYLE = """
:root { color-scheme: light dark; --ink: #1c2430; --soft: #5b6675; --rule: #e1e5ea;
  --mark: #2b6cb0; --paper: #fff; --card: #f4f6f9 }
@media (prefers-color-scheme: dark) { :root { --ink: #e6eaf0; --soft: #9aa5b4; --rule: #313945;
  --mark: #6aa9ee; --paper: #151a21; --card: #1f262f } }
body { max-width: 860px; margin: 2rem auto; padding: 0 1rem; color: var(--ink);
  background: var(--paper); font: 15px/1.5 system-ui, sans-serif }
h1 { font-size: 1.5rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.15rem; margin: 2rem 0 0 }
p, dt, footer { color: var(--soft) }
p { margin: .2rem 0 .8rem }
dl { display: flex; flex-wrap: wrap; gap: .5rem; margin: .8rem 0 }
dl div { flex: 1 1 auto; padding: .45rem .75rem; background: var(--card); border-radius: 6px }
dt { font-size: .8rem }
dd { margin: 0; font-size: 1.15rem; font-weight: 600 }
ol { columns: 14rem; column-gap: 2rem; padding: 0; list-style: none }
li { display: flex; gap: .7rem; padding: .15rem 0; border-bottom: 1px solid var(--rule);
  break-inside: avoid; font-variant-numeric: tabular-nums }
li span { color: var(--soft); min-width: 1.4rem; text-align: right }
li bdi { flex: 1; overflow-wrap: anywhere; text-align: left }
footer { margin-top: 2rem; font-size: .8rem }
svg { width: 100%; display: block }
rect, circle { fill: var(--mark) }
polyline { fill: none; stroke: var(--mark); stroke-width: 2; stroke-linejoin: round }
.grid { stroke: var(--rule) }
.axis { stroke: var(--soft) }
.tick { fill: var(--soft); font-size: 12px }
.label { fill: var(--ink); font-size: 14px; paint-order: stroke; stroke: var(--paper);
  stroke-width: 3px }
"""


def report_page(summary: Summary, title: str, subtitle: str) -> str:
    title, subtitle = as_html(title), as_html(subtitle)
    body = "\n".join(_sections(summary)) if summary.counts else "<p>There are no tokens.</p>"
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tokens in {title}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>Tokens in {title}</h1>
<p>{subtitle}</p>
{_cards(summary.totals())}
{body}
<footer>Made by wordspan {wordspan.__version__}</footer>
</body>
</html>"""


def _sections(summary: Summary) -> Iterator[str]:
    yield "<h2>Tokens per row</h2>"
    yield _cards(summary.length_figures())
    yield charts.length_histogram(summary)
    yield "<h2>Rank and frequency</h2>"
    yield "<p>A type is a distinct token. Rank 1 is the most frequent.</p>"
    yield charts.rank_frequency(summary)
    yield "<h2>Coverage</h2>"
    yield "<p>The share of all tokens that a vocabulary of the most frequent types holds.</p>"
    yield _cards({f"types for {p}%": f"{summary.size_covering(p):,}" for p in (50, 75, 90, 95, 99)})
    yield charts.coverage_curve(summary)
    yield "<h2>Most frequent tokens</h2>"
    yield _ranking(islice(summary.counts.items(), _TOP_TOKENS))


def _cards(figures: Mapping[str, str]) -> str:
    cards = (f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in figures.items())
    return f"<dl>{''.join(cards)}</dl>"


def _ranking(counts: Iterable[tuple[str, int]]) -> str:
    items = (
        f"<li><span>{rank}</span><bdi>{escape(visible(token, _TOKEN_LENGTH))}</bdi>{number:,}</li>"
        for rank, (token, number) in enumerate(counts, 1)
    )
    return "\n".join(["<ol>", *items, "</ol>"])
