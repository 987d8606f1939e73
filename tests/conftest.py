"""The Hypothesis profile and the fixtures that all tests share."""

import pytest
from hypothesis import HealthCheck, settings

from tests.support.processes import GloamRunner

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated_data_directory(tmp_path_factory, monkeypatch):
    """Redirect the user data directory, so that in-process tests do not write to the real one."""
    for variable in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path_factory.getbasetemp() / "data"))


@pytest.fixture(autouse=True)
def _direct_loopback(monkeypatch):
    """Keep requests to a test's own servers away from any proxy that the environment names."""
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture
def gloam(tmp_path):
    """A `GloamRunner` in an empty directory."""
    runner = GloamRunner(tmp_path / "campaign", tmp_path / "home")
    yield runner
    runner.close()


@pytest.fixture
def hexenstein_cli(gloam):
    """A `GloamRunner` in a Hexenstein campaign with the actors Ana and Bo."""
    gloam("init hexenstein")
    gloam(
        "run -",
        stdin="""new Ana --aether 4 --pattern 3 --flux 2 --void 2 --vitality 4 --psyche 3 --armor 2
                 new Bo --aether 2 --pattern 1 --flux 1 --void 1 --vitality 2 --psyche 1""",
    )
    return gloam
