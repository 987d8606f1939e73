"""Requests that a client sends without waiting for responses."""

import json

from tests.support.journal_audit import SPEND, get_journal_path, read_entries


async def test_pipelined_requests_are_answered_in_order_and_survive_a_kill(hexenstein_cli):
    hexenstein_cli("run -", stdin="set ana aether.max 500\nset ana aether 500\nnew Extra --count 300")
    daemon = hexenstein_cli.start_daemon()
    commands = [{"type": "undo"} if index == 250 else SPEND for index in range(400)]
    async with daemon.connect_client() as client:
        for index, command in enumerate(commands):
            await client.socket.send(json.dumps({"type": "request", "id": f"flood-{index}", "command": command}))
        responses = [await client.receive_frame() for _ in commands]
        daemon.kill()
    assert [(response["id"], response["entry"]) for response in responses] == [
        (f"flood-{index}", index + 3) for index in range(400)
    ]
    assert len(read_entries(get_journal_path(hexenstein_cli))) == 402
    assert hexenstein_cli("get ana aether") == "102"
    assert "Extra" in hexenstein_cli("log --before 3 --json")
    hexenstein_cli("backup")
