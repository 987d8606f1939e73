"""How a client finds its campaign, chooses between a daemon and this process, and creates backups."""

import pytest
from websockets.sync import client as websocket_client

from gloaming import CommandRefusedError, ErrorCode, StorageError, connect
from gloaming.engine import limits
from gloaming.storage.backups import BackupStore
from gloaming.storage.locks import is_lock_held


def fail_next_receive(monkeypatch, error, *, after_response):
    """Make the next `recv` of a WebSocket raise `error`, and discard the response first if `after_response`."""
    receive_message = websocket_client.ClientConnection.recv

    def raise_error(socket, *arguments, **keywords):
        """Restore `recv`, and raise `error`."""
        monkeypatch.setattr(websocket_client.ClientConnection, "recv", receive_message)
        if after_response:
            receive_message(socket, *arguments, **keywords)
        raise error

    monkeypatch.setattr(websocket_client.ClientConnection, "recv", raise_error)


def test_connect_searches_parent_directories_and_refuses_other_paths(campaign_cli, tmp_path):
    assert connect(str(campaign_cli.root / "tests")).paths.root == campaign_cli.root.resolve()
    for path in (tmp_path, campaign_cli.root / "missing"):
        with pytest.raises(CommandRefusedError) as raised:
            connect(path)
        assert raised.value.code is ErrorCode.NO_CAMPAIGN


def test_a_client_follows_daemons_that_start_and_stop_with_one_socket_each(client, campaign_cli, monkeypatch, capfd):
    urls, open_socket = [], websocket_client.connect
    monkeypatch.setattr(
        websocket_client, "connect", lambda url, **options: urls.append(url) or open_socket(url, **options)
    )
    assert not is_lock_held(client.paths.create_lock())
    first_daemon = campaign_cli.start_daemon()
    entry_numbers = [client.run_line("spend ana 1 aether").entry for _ in range(2)]
    first_daemon.kill()
    entry_numbers.append(client.run_line("spend ana 1 aether").entry)
    second_daemon = campaign_cli.start_daemon()
    entry_numbers += [client.run_line("spend ana 1 aether").entry for _ in range(2)]
    campaign_cli("stop")
    assert client.get_field("ana", "aether") == 4
    assert entry_numbers == [2, 3, 4, 5, 6]
    assert urls == [first_daemon.url, second_daemon.url]
    assert capfd.readouterr() == ("", "")


def test_a_failed_exchange_neither_repeats_a_command_nor_leaves_a_stale_response(client, campaign_cli, monkeypatch):
    campaign_cli.start_daemon()
    assert client.get_field("ana", "aether") == 9
    fail_next_receive(monkeypatch, ConnectionResetError(), after_response=True)
    assert client.run_line("spend ana 1 aether").entry == 2
    assert client.get_field("ana", "aether") == 8
    fail_next_receive(monkeypatch, KeyboardInterrupt(), after_response=False)
    with pytest.raises(KeyboardInterrupt):
        client.get_field("ana", "aether")
    assert client.get_field("ana", "void") == 2

    monkeypatch.setattr(limits, "FRAME_BYTES", 200)
    with pytest.raises(CommandRefusedError, match="gloam stop") as raised:
        client.send_command({"type": "sunset"}, note="x" * 200)
    assert raised.value.code is ErrorCode.LIMIT


def test_a_due_backup_is_created_once_on_close(client):
    store = BackupStore(client.paths.journal)
    client.run_line("end session")
    client.run_line("spend ana 1 void")
    assert store.list_backups() == []
    client.close()
    client.close()
    assert [(backup.reason, backup.entry) for backup in store.list_backups()] == [("session", 3)]
    assert client.backup_error is None


def test_a_failed_backup_is_stored_and_not_raised(client, capfd):
    directory = BackupStore(client.paths.journal).directory
    directory.parent.mkdir(parents=True, exist_ok=True)
    directory.write_text("a file in place of the directory")
    client.close()
    assert isinstance(client.backup_error, StorageError)
    assert capfd.readouterr() == ("", "")
