"""Builds the manual as a site. The README is its first page, and its table gives the menu."""

import re
import shutil
from pathlib import Path
from typing import Any

import wordspan

project, release, root_doc = "wordspan", wordspan.__version__, "README"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
include_patterns = ["*.md", "docs/**.md", "docs/site/*.rst", "tokenizers/segmenter/models/*.md"]
exclude_patterns = [".*", "build"]
myst_heading_anchors = 3
autodoc_typehints = "none"
html_theme, html_title = "furo", f"wordspan {release}"
html_show_copyright = False


def _add_menu(_: Any, name: str, source: list[str]) -> None:
    if name == "tokenizers/segmenter/models/README":
        source[0] = "---\norphan: true\n---\n" + source[0]
    if name != root_doc:
        return
    for caption, links in re.findall(
        r"^\| ([^|]+) \| (\[.*) \|$", source[0].partition("## Manual")[2], re.M
    ):
        pages = [
            f"{title} <{path}>" for title, path in re.findall(r"\[(.+?)\]\((.+?)\.md\)", links)
        ]
        pages += {"Start": ["中文指南 <README.zh>"], "Reference": ["docs/site/details"]}.get(
            caption, []
        )
        source[0] += (
            f"\n```{{toctree}}\n:hidden:\n:caption: '{caption}'\n\n" + "\n".join(pages) + "\n```\n"
        )


def _add_index(app: Any, error: Exception | None) -> None:
    if error is None:
        shutil.copyfile(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app: Any) -> None:
    app.connect("source-read", _add_menu)
    app.connect("build-finished", _add_index)
