"""HTML for Jupyter."""

from collections.abc import Iterable, Sequence
from html import escape


def _cell(value: object) -> str:
    text = f"{value:.5g}" if isinstance(value, float) else "" if value is None else str(value)
    return f'<td style="text-align:left">{escape(text)}</td>'


def html_table(titles: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Nothing, if there are no rows."""
    head = "".join(f'<th style="text-align:left">{escape(title)}</th>' for title in titles)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    return body and f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def html_section(title: str, *parts: str) -> str:
    return f"<div><p><b>{escape(title)}</b></p>{''.join(parts)}</div>"
