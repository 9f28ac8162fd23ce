"""Fills the reference pages from the sources when MkDocs builds the site.

The pages ask for that in HTML comments, which do not show where they are read as plain Markdown.
"""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[1]


def header_as_markdown(path: str) -> str:
    """What follows the header's opening comment, cut at its `// ---- Title ----` lines."""
    opening, rest = (SOURCE / path).read_text().split("#ifndef", 1)
    body = rest.split("#endif\n", 1)[1].split("#ifdef __cplusplus")[0]
    parts = ["General", *re.split(r"^// ---- (.*) ----$", opening + body, flags=re.M)]
    return "\n".join(
        f"## {title}\n\n```c\n{code.strip()}\n```\n"
        for title, code in zip(parts[::2], parts[1::2], strict=True)
    )


def on_page_markdown(markdown: str, **_: object) -> str:
    markdown = re.sub(r"<!-- docstrings of (\S+) -->", r"::: \1", markdown)
    return re.sub(r"<!-- header (\S+) -->", lambda found: header_as_markdown(found[1]), markdown)
