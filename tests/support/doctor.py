"""Runs `gloam doctor` and parses its JSON output."""

import json


def run_doctor(gloam, options=""):
    """Run `gloam doctor` with `options`, assert that its exit code agrees with its checks, and return them by name."""
    result = gloam.run_line(f"doctor --json {options}")
    checks = {check["link"]: check for check in json.loads(result.stdout)["links"]}
    assert result.returncode == any(check["state"] == "broken" for check in checks.values()), result.stderr
    return checks


def get_states(checks, *names):
    """Return the state of each of `checks` that `names` lists, in that order."""
    return [checks[name]["state"] for name in names]
