"""Installs what the checks need into .venv and foundry-module/node_modules, then runs them all."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV_BIN = ROOT / ".venv" / "bin"


def run_program(program, *arguments, working_directory=ROOT):
    """Run `program` with `arguments` in `working_directory`. Exit if it is missing or fails."""
    print("$", program, *arguments, flush=True)
    executable = shutil.which(program, path=None if program == "npm" else VENV_BIN)
    if not executable:
        hint = "Install Node 26." if program == "npm" else f"Delete {VENV_BIN.parent}, and run this again."
        sys.exit(f"{program} was not found. {hint}")
    if exit_code := subprocess.run([executable, *arguments], cwd=working_directory).returncode:
        sys.exit(exit_code)


if __name__ == "__main__":
    if sys.version_info < (3, 14):  # noqa: UP036 (a Mac's own python3 is older)
        sys.exit(f"This is Python {sys.version.split()[0]}. Run it with Python 3.14 or later.")
    if os.name == "nt":
        sys.exit("The tests need bash and POSIX signals. On Windows, run them under WSL.")
    if not VENV_BIN.exists():
        venv.create(ROOT / ".venv", with_pip=True, symlinks=True)
    elif not (VENV_BIN / "pip").exists():
        run_program("python", "-m", "ensurepip", "--default-pip")
    run_program("python", "-m", "pip", "install", "--quiet", "--editable", ".", "--group", "dev")
    run_program("npm", "ci", "--no-audit", "--no-fund", working_directory=ROOT / "foundry-module")
    run_program("ruff", "check")
    run_program("ruff", "format", "--check")
    # Windows and macOS cannot run the tests, so the code for them is at least type-checked.
    for platform in ("linux", "win32", "darwin"):
        run_program("mypy", "--platform", platform, "--cache-dir", f".mypy_cache/{platform}")
    run_program("lint-imports")
    run_program("npm", "run", "lint", working_directory=ROOT / "foundry-module")
    run_program("npm", "run", "types", working_directory=ROOT / "foundry-module")
    run_program("pytest", "--numprocesses=auto", "--dist=worksteal", *sys.argv[1:])
