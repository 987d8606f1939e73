"""The port that a campaign selects and remembers."""

import socket
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from gloaming.server.port_selection import list_candidate_ports
from gloaming.storage.paths import CampaignPaths
from gloaming.storage.ports import Ports, read_ports
from tests.support.processes import GloamRunner


@pytest.fixture
def default_port_listener(hexenstein_cli):
    """A socket that occupies the default port of `mill`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        hexenstein_cli.env["GLOAM_DEFAULT_PORT"] = str(listener.getsockname()[1])
        yield listener


def start_and_get_port(gloam, options=""):
    gloam(f"start {options}")
    return urlsplit(CampaignPaths(gloam.root).read_daemon_address().url).port


def test_new_campaign_prefers_the_documented_default_port(tmp_path, monkeypatch):
    monkeypatch.delenv("GLOAM_DEFAULT_PORT", raising=False)
    candidates = list_candidate_ports(CampaignPaths(tmp_path), None)
    assert (candidates[:2], candidates[-1]) == ([Ports(7117, 7118), Ports(7119, 7120)], Ports(0, 0))


async def test_picked_port_is_reused_by_serve_start_and_links(hexenstein_cli):
    daemon = hexenstein_cli.start_daemon(port=0)
    hexenstein_cli("stop")
    link = hexenstein_cli("pair --board")
    assert urlsplit(link).port == urlsplit(hexenstein_cli("pair")).port == daemon.port
    assert f"at {daemon.url}." in hexenstein_cli.start_line("serve").stdout.readline()
    hexenstein_cli("stop")
    assert start_and_get_port(hexenstein_cli) == daemon.port
    async with daemon.connect_client(link.rpartition("=")[2]) as page:
        assert page.welcome["type"] == "welcome"


def test_second_campaign_avoids_the_port_of_the_first(hexenstein_cli, tmp_path):
    first_port = start_and_get_port(hexenstein_cli)
    with closing(GloamRunner(tmp_path / "second", tmp_path / "home")) as second:
        second.env["GLOAM_DEFAULT_PORT"] = str(first_port)
        second("init lens")
        second("pair --list")
        assert read_ports(CampaignPaths(second.root)) is None
        second_port = start_and_get_port(second)
        assert second_port != first_port
        assert read_ports(CampaignPaths(second.root)) == Ports(second_port)


def test_pairing_before_the_first_start_reserves_a_free_port(hexenstein_cli, default_port_listener):
    paired_port = urlsplit(hexenstein_cli("pair")).port
    assert paired_port != default_port_listener.getsockname()[1]
    default_port_listener.close()
    assert start_and_get_port(hexenstein_cli) == paired_port


def test_paired_port_that_is_taken_names_the_fix(hexenstein_cli):
    paired_port = urlsplit(hexenstein_cli("pair")).port
    with socket.create_server(("127.0.0.1", paired_port)):
        for line in ("start", "serve"):
            error = hexenstein_cli.run_failing(line)
            assert f"Port {paired_port} of 127.0.0.1 is in use" in error
            assert all(advice in error for advice in ("`gloam stop`", "--port", "`gloam pair`"))
        assert read_ports(CampaignPaths(hexenstein_cli.root)) == Ports(paired_port)
        output = hexenstein_cli("start --port 0")
    new_port = read_ports(CampaignPaths(hexenstein_cli.root)).loopback
    assert f"The port changed from {paired_port} to {new_port}. Renew the pairing" in output


def test_campaign_paired_by_an_older_version_keeps_the_default_port(hexenstein_cli, default_port_listener):
    default_port = default_port_listener.getsockname()[1]
    hexenstein_cli("pair")
    CampaignPaths(hexenstein_cli.root).ports.unlink()
    assert f"Port {default_port} of 127.0.0.1 is in use" in hexenstein_cli.run_failing("start")
    assert urlsplit(hexenstein_cli("pair --board")).port == default_port


@pytest.mark.parametrize("content", [b"", b'{"loopback": "\xff"}', b'{"loopback": 70000}', b'{"loopback": 0}'])
@pytest.mark.usefixtures("default_port_listener")
def test_unreadable_port_file_is_replaced(hexenstein_cli, content):
    hexenstein_cli("pair")
    CampaignPaths(hexenstein_cli.root).ports.write_bytes(content)
    assert "ports.json was unreadable" in hexenstein_cli("start")
    assert read_ports(CampaignPaths(hexenstein_cli.root)).loopback == urlsplit(hexenstein_cli("pair")).port


def test_unwritable_port_file_is_only_a_warning(hexenstein_cli):
    CampaignPaths(hexenstein_cli.root).ports.mkdir()
    result = hexenstein_cli.run_line("pair")
    assert (result.returncode, "cannot be written" in result.stderr) == (0, True)
    assert "cannot be written" in hexenstein_cli("start")


def test_invalid_default_port_is_refused(hexenstein_cli):
    hexenstein_cli.env["GLOAM_DEFAULT_PORT"] = "http"
    assert "GLOAM_DEFAULT_PORT must be a port from 0 to 65535, and is 'http'" in hexenstein_cli.run_failing("start")
