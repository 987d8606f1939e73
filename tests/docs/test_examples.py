"""Each page's console blocks run in order from an empty directory, and print what the page shows.

`…` stands for any text. A command with no output shown must succeed. A code block whose first line is a comment
with a file's name, such as `# gloam.toml`, is saved as that file. WEBHOOK_URL is a local webhook.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.docs.pages import CODE_BLOCK_PATTERN, PAGES, get_page_name, read_page
from tests.support.processes import GLOAM
from tests.support.webhook import serve_webhook

FILE_NAME_PATTERN = re.compile(r"# ([\w./-]+\.(?:toml|play))\n")


@pytest.fixture
def webhook():
    with serve_webhook() as server:
        yield server


@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in read_page(page)], ids=get_page_name)
def test_console_examples_print_the_documented_output(page, gloam, webhook):
    gloam.env["WEBHOOK_URL"] = webhook.url
    gloam.env["PATH"] = f"{Path(GLOAM).parent}{os.pathsep}{gloam.env['PATH']}"
    for language, body in CODE_BLOCK_PATTERN.findall(read_page(page)):
        if language == "console":
            for example in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                run_example(gloam, *split_example(example))
        elif match := FILE_NAME_PATTERN.match(body):
            (gloam.root / match[1]).parent.mkdir(exist_ok=True)
            (gloam.root / match[1]).write_text(body, encoding="utf-8")


def split_example(example):
    """Return the command of `example`, with its here-document, and the expected output."""
    ending = "\nEOF\n" if "<<" in example.partition("\n")[0] else "\n"
    command, separator, expected_output = example.partition(ending)
    return command + separator.rstrip("\n"), expected_output


def run_example(gloam, command, expected_output):
    if command.startswith("cd "):
        gloam.root = (gloam.root / command[3:]).resolve()
        return
    result = subprocess.run(
        ["bash", "-c", command],
        cwd=gloam.root,
        env=gloam.env | {"PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )
    if expected_output.strip():
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in expected_output.split("…"))
        assert re.fullmatch(pattern, " ".join(result.stdout.split())), f"$ {command}\n{result.stdout}"
    else:
        assert result.returncode == 0, f"$ {command}\n{result.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_links_resolve(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", CODE_BLOCK_PATTERN.sub("", read_page(page))):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            broken.append(f"{path}#{anchor}".rstrip("#"))
    assert broken == []


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE_BLOCK_PATTERN.sub("", read_page(page)), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
