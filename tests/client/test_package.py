"""The top-level package: its exports and the cost of importing it."""

import subprocess
import sys
from enum import StrEnum

import pytest

import gloaming
from gloaming import errors


def run_python(code):
    """Return the standard output of `code`, run in a new interpreter."""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()


def test_importing_the_package_loads_no_third_party_library():
    code = "import sys, gloaming; print(sorted({'msgspec', 'websockets', 'typer', 'rich'} & set(sys.modules)))"
    assert run_python(code) == "[]"


def test_the_library_runs_a_line_without_the_cli_or_typer():
    code = """import sys, gloaming
gloaming.connect
gloaming.testing.InMemoryCampaign("hexenstein").run_line("new Ana")
print(sorted({"gloaming_cli", "typer"} & set(sys.modules)))"""
    assert run_python(code) == "[]"


def test_all_exports_every_error_class_and_resolves():
    error_names = {name for name, value in vars(errors).items() if getattr(value, "__module__", "") == errors.__name__}
    assert set(gloaming.__all__) == error_names - {"build_error"} | {"Client", "connect"}
    assert [getattr(gloaming, name).__name__ for name in gloaming.__all__] == gloaming.__all__
    assert set(gloaming.__all__) <= set(dir(gloaming))
    assert issubclass(gloaming.ErrorCode, StrEnum)


def test_an_unknown_attribute_raises_attribute_error():
    with pytest.raises(AttributeError, match="conect"):
        _ = gloaming.conect
