"""The manual's pages, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE_BLOCK_PATTERN = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read_page(page):
    return page.read_text(encoding="utf-8")


def get_page_name(page):
    return page.relative_to(ROOT).as_posix()


def list_recipes(page):
    """What follows `gloam` in the page's other code blocks: a crontab, a workflow, a few lines of shell."""
    code = "".join(body for language, body in CODE_BLOCK_PATTERN.findall(read_page(page)) if language != "console")
    return re.findall(r"(?:^|bin/|Scripts\\|run: |entry: )gloam (.*?)(?: +#.*)?$", code, re.MULTILINE)
