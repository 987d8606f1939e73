"""schemas/ is generated from the Structs, and an independent validator checks real files and frames against it."""

import json
import tomllib

import msgspec
import pytest
from jsonschema import Draft202012Validator, ValidationError

from gloaming.protocol.foundry_messages import WorldSnapshotRequest
from gloaming.rulesets import list_game_names
from gloaming.workspace.workspace import open_workspace
from scripts.generate_schemas import REGENERATE_COMMAND, SCHEMA_DIRECTORY, build_project_schemas
from tests.support.on_disk_campaign import OnDiskCampaign


def load_validator(path):
    schema = json.loads(path.read_bytes())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_stored_schemas_match_the_generated_ones():
    stored = {
        path.relative_to(SCHEMA_DIRECTORY).as_posix(): path.read_bytes() for path in SCHEMA_DIRECTORY.rglob("*.json")
    }
    generated = build_project_schemas()
    stale = [name for name in stored | generated if stored.get(name) != generated.get(name)]
    assert stale == [], f"Run: {REGENERATE_COMMAND}"


@pytest.mark.parametrize("game", list_game_names())
def test_campaign_files_validate_against_their_linked_schemas(tmp_path, game):
    campaign = OnDiskCampaign.create_with_actors(tmp_path / "campaign", game)
    campaign.run_random_commands(0, 40)
    campaign.edit_document("table", scene=9)
    for path in (campaign.paths.table, *campaign.paths.actors.iterdir()):
        data = json.loads(path.read_bytes())
        linked = load_validator(path.parent / data["$schema"])
        linked.validate(data)
        assert all("description" in field for field in linked.schema["properties"].values())

    text = campaign.paths.settings.read_text(encoding="utf-8")
    load_validator(campaign.root / text.splitlines()[0].removeprefix("#:schema ")).validate(tomllib.loads(text))
    commands = load_validator(SCHEMA_DIRECTORY / game / "commands.json")
    with campaign.paths.create_lock(), open_workspace(campaign.paths) as workspace:
        for entry in workspace.campaign.journal.read_since(1):
            commands.validate(entry.order.command)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("actor", {"name": "Ana", "meters": {"void": {"value": "2", "max": 2}}}),
        ("actor", {"name": "Ana", "glom": True}),
        ("actor", {"name": "Ana", "rules": "lens"}),
        ("settings", {"rules": "hexenstein", "house": {"long_rests": "5m"}}),
        ("commands", {"type": "spend", "who": "ana", "amount": 0, "pool": "void"}),
    ],
)
def test_schema_rejects_invalid_data(name, data):
    with pytest.raises(ValidationError):
        load_validator(SCHEMA_DIRECTORY / "hexenstein" / f"{name}.json").validate(data)


async def test_daemon_frames_validate_against_the_wire_schema(hexenstein_cli):
    request = {"type": "request", "id": "1", "command": {"type": "hit", "who": "bo", "amount": 9}}
    async with hexenstein_cli.start_daemon().connect_client() as client:
        frames = [request, client.welcome, await client.exchange_frame({"type": "subscribe"})]
        frames += [await client.exchange_frame(request), await client.receive_frame()]
        frames += [
            await client.send_request({"type": "show", "who": "bo"}),
            await client.send_request({"type": "dance"}),
        ]
    assert {frame["type"] for frame in frames} == {"request", "welcome", "snapshot", "done", "update", "refused"}
    wire = load_validator(SCHEMA_DIRECTORY / "wire.json")
    for frame in frames:
        wire.validate(frame)
    assert not wire.is_valid(request | {"dryrun": True})


def test_tab_frames_validate_against_the_foundry_schema():
    foundry, user = load_validator(SCHEMA_DIRECTORY / "foundry.json"), {"id": "u1", "name": "Gail", "gm": True}
    foundry.validate({"type": "hello", "protocol": 1, "token": "t", "foundry": {"world": "mill", "user": user}})
    foundry.validate({"type": "ask", "id": "1", "line": "status", "user": user})
    foundry.validate(json.loads(msgspec.json.encode(WorldSnapshotRequest(("system.health.value",), ()))))
    assert not foundry.is_valid({"type": "ask", "line": "status"})
