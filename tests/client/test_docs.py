"""The examples in docs/python-api.md."""

import re
from pathlib import Path

PAGE_PATH = Path(__file__).parents[2] / "docs" / "python-api.md"


def test_the_examples_run_in_order(gloam, monkeypatch):
    page = PAGE_PATH.read_text(encoding="utf-8")
    for line in re.findall(r"^\$ gloam (.*)$", page, re.MULTILINE):
        gloam(line)
    monkeypatch.chdir(gloam.root)
    namespace = {}
    for code in re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        exec(code, namespace)
    namespace["test_void_cannot_be_overspent"]()
    assert gloam("-C thrones get ana void") == "1"
