"""Fuzzing: every command, script, file and frame gets a result or an expected error, never a traceback or `fault`."""

import json
import os
from itertools import count

import msgspec
import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from gloaming.engine.arguments import get_arguments
from gloaming.engine.execution.inputs import GM
from gloaming.engine.execution.settings_update import diff_settings
from gloaming.engine.settings import Settings
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import GloamingError
from gloaming.scenarios.parser import build_script_command, parse_script
from gloaming.server.subscriptions import Subscriptions
from gloaming.workspace.sync.settings_toml import load_settings
from gloaming.workspace.transfer.collector import ImportCollector
from gloaming.workspace.transfer.csv_format import format_actor_csv
from gloaming.workspace.transfer.import_files import ImportFile
from gloaming.workspace.transfer.import_options import ImportOptions
from gloaming.workspace.transfer.import_target import fetch_import_target
from tests.guarantees.samples import GAMES, build_sample_commands
from tests.support.fake_tab import GM as GM_USER
from tests.support.fake_tab import NOON, ServedCampaign, build_actor, build_player, build_token
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.processes import GloamRunner
from tests.support.random_commands import generate_line, list_setup_lines, load_templates

FUZZ_SETTINGS = settings(max_examples=int(os.environ.get("PARSER_EXAMPLES", "100")))

EDGE_CASE_STRINGS = st.sampled_from(
    [
        *("", " ", ",", ":", "=", ".", "-", "'", '"', "\\", "\0", "\n", "\x1b[2J", "²", "٣", "ß", "İ", "x" * 100),
        *("ana", "wolf", "all", "table", "roll", "none", "yes", "not:", "id:", "id::table", "has:", "aspect:", "free:"),
        *("0", "-1", "1e999", "nan", "inf", "9" * 30, "9" * 5000, "1d0", "0d6", "9999999d9", "a=b", "a:b", "a:-1"),
        *("0s", "1s", "999y", "9" * 20 + "y", "0.5s", "24:00", "manual", "wall", "../..", "Etc/UTC", "sunrise"),
    ]
)
TEXT = EDGE_CASE_STRINGS | st.lists(EDGE_CASE_STRINGS, max_size=3).map("".join) | st.text(max_size=8)
NUMBERS = st.sampled_from([0, 1, -1, 2, 90, 86_400, 10**6, -(10**6), 2**53 - 1, 2**63, -(2**63), 10**40, 0.5, 1e300])
JSON_VALUES = st.recursive(
    TEXT | NUMBERS | st.booleans() | st.none(),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(TEXT, children, max_size=2),
    max_leaves=3,
)


def list_key_paths(value, path=()):
    """Return the key path, prefixed with `path`, of every value nested in `value`."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [child_path for key, item in children for child_path in [(*path, key), *list_key_paths(item, (*path, key))]]


def mutate_value(data, valid_value):
    """Return a copy of `valid_value` with one nested value replaced, usually by one of its type so it decodes."""
    container = mutated = json.loads(msgspec.json.encode(valid_value))
    *parent_keys, key = data.draw(st.sampled_from(list_key_paths(mutated)))
    for parent_key in parent_keys:
        container = container[parent_key]
    same_type_strategy = {str: TEXT, int: NUMBERS}.get(type(container[key]), JSON_VALUES)
    container[key] = data.draw(same_type_strategy if data.draw(st.integers(0, 3)) else JSON_VALUES)
    return mutated


def draw_campaign(data):
    """Return an in-memory campaign, with its test actors, of a game drawn from `data`."""
    game = data.draw(st.sampled_from(GAMES))
    return InMemoryCampaign(game, *list_setup_lines(game))


def assert_campaign_usable(campaign):
    """Fail unless `campaign` can still execute commands, store and reload its state, and encode its snapshots."""
    campaign.send_envelope(campaign.parse_line("advance 2d"))
    campaign.run_line("status")
    campaign.campaign.journal.flush_indexes()
    campaign.campaign.journal.load_entities()
    msgspec.json.encode([Subscriptions(campaign.campaign).build_snapshot(audience) for audience in ("gm", "table")])


@FUZZ_SETTINGS
@given(st.data())
def test_fuzzed_commands_leave_the_campaign_usable(data):
    campaign = draw_campaign(data)
    commands = build_sample_commands(campaign.game.name)
    for tag in data.draw(st.lists(st.sampled_from(list(commands)), min_size=6, max_size=6)):
        command = mutate_value(data, commands[tag]) if data.draw(st.booleans()) else dict(commands[tag])
        if fields := list(get_arguments(campaign.campaign.verbs[tag]).values()):
            field = data.draw(st.sampled_from(fields))
            value = data.draw({"text": TEXT, "number": NUMBERS, "flag": st.booleans()}.get(field.kind, JSON_VALUES))
            command[field.name] = [value] if field.many else value
        principal = (
            data.draw(st.sampled_from([GM, GM, campaign.create_player("Bo")]))
            if "name:bo" in campaign.campaign.state.index
            else GM
        )
        msgspec.json.encode(campaign.send_envelope(CommandEnvelope(command=command), principal))
    assert_campaign_usable(campaign)


@FUZZ_SETTINGS
@given(st.data())
def test_fuzzed_script_leaves_the_campaign_usable(data):
    campaign, lines = draw_campaign(data), []
    random = data.draw(st.randoms(use_true_random=True))
    for _ in range(data.draw(st.integers(1, 2))):
        prefix = data.draw(
            st.sampled_from(["", "", "", "refused", "expect", "rules", "run", "given", "gloam", "house"])
        )
        words = f"{prefix} {generate_line(campaign.game.name, random.choice)}".split()
        index = data.draw(st.integers(0, len(words) - 1))
        words[index : data.draw(st.sampled_from([index + 1, len(words)]))] = [data.draw(TEXT)]
        lines.append(" ".join(words))
    try:
        envelope = build_script_command(campaign.game, parse_script("\n".join(lines), "script.play"))
    except GloamingError:
        return
    campaign.send_envelope(envelope)
    assert_campaign_usable(campaign)


@pytest.mark.parametrize("line", ["house '' 5", "run a\0b", "sunset --help", "run -"])
def test_script_line_found_by_fuzzing_is_rejected(line):
    campaign = InMemoryCampaign("hexenstein")
    with pytest.raises(GloamingError):
        campaign.campaign.execute_command(build_script_command(campaign.game, parse_script(line, "script.play")), GM)


SETTINGS = {
    "clock": "game",
    "meters": {
        "grit": {"max": 3, "refresh": ["scene"]},
        "dread": {"max": 3, "start": 0, "refresh": {"sunrise": "1d4-1", "scene": -1}},
    },
    "players": {"allow": ["set"]},
    "conditions": {"blessed": {"text": "Lucky", "stacks": True, "lasts": "1h", "ends": ["scene"]}},
    "mirror": {"grit": "system.grit"},
}
DECLARATION = {
    "title": "Fen",
    "stats": {"wits": 1},
    "rests": {"nap": {"lasts": "1h"}},
    "rolls": {"spot": "2d6kh1+wits"},
}
SUN_SETTINGS = [
    {"sun": "manual"},
    {"sun": {"sunrise": "06:00", "sunset": "18:00"}},
    {"sun": {"latitude": 60, "longitude": 10}, "clock": "wall", "timezone": "Europe/Oslo"},
]


@FUZZ_SETTINGS
@given(data=st.data())
def test_fuzzed_settings_file_leaves_the_campaign_usable(tmp_path_factory, data):
    campaign, path = draw_campaign(data), tmp_path_factory.getbasetemp() / "gloam.toml"
    initial_settings = campaign.get_entities()[Settings.id]
    house = {key: value for key, value in msgspec.to_builtins(initial_settings.house).items() if value is not None}
    valid_value = {"rules": campaign.game.name, "house": house, **SETTINGS, **data.draw(st.sampled_from(SUN_SETTINGS))}
    valid_value |= DECLARATION if campaign.game.name == "custom" else {}
    path.write_text(tomlkit.dumps(valid_value), encoding="utf-8")
    load_settings(path, campaign.game)
    try:
        text = tomlkit.dumps(mutate_value(data, valid_value))
    except tomlkit.exceptions.ConvertError:
        text = f"{tomlkit.dumps(valid_value)}{data.draw(TEXT)} = 1979-05-27"
    path.write_text(text, encoding="utf-8")
    try:
        edits = diff_settings(initial_settings, load_settings(path, campaign.game)[1])
    except GloamingError:
        return
    campaign.send_envelope(CommandEnvelope(command={"type": "configure", "edits": edits}))
    assert_campaign_usable(campaign)


@FUZZ_SETTINGS
@given(data=st.data())
def test_fuzzed_import_leaves_the_campaign_usable(tmp_path_factory, data):
    campaign, form = draw_campaign(data), data.draw(st.sampled_from(["files", "rows"]))
    exported = campaign.send_envelope(CommandEnvelope(command={"type": "export", "form": form})).value
    path = tmp_path_factory.getbasetemp() / ("cast.csv" if form == "rows" else "cast.json")
    if form == "rows":
        rows = [line.split(",") for line in format_actor_csv(exported).splitlines()]
        row = data.draw(st.sampled_from(rows))
        row[data.draw(st.integers(0, len(row) - 1))] = data.draw(TEXT)
        path.write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    else:
        path.write_text(json.dumps(mutate_value(data, exported)), encoding="utf-8")
    target_campaign = data.draw(st.sampled_from([campaign, InMemoryCampaign(campaign.game)]))
    collector = ImportCollector(fetch_import_target(campaign.game, target_campaign.send_envelope)[0], ImportOptions())
    try:
        collector.read_file(ImportFile(str(path), path.name))
        command = collector.build_command()
    except GloamingError:
        return
    target_campaign.send_envelope(CommandEnvelope(command=command))
    assert_campaign_usable(target_campaign)


HOPE_VALUES = {"system.resources.hope.value": 1}
CLOCK_FRAME = {"type": "clock", "time": NOON + 60, "mark": NOON, "sun": [6, 18]}
FRAMES = [
    {"type": "hello", "protocol": 1, "token": "again"},
    {"type": "request", "id": "", "command": {"type": "roll", "who": "ana"}, "note": "", "dice": [1, 2]},
    {"type": "subscribe", "audience": "table"},
    {"type": "ask", "id": "", "line": "roll ana --vs 9", "user": build_player("Actor.Ana"), "selected": ["Actor.Ana"]},
    {"type": "select", "selected": ["Actor.Ana"]},
    {
        "type": "report",
        "user": GM_USER,
        "documents": [build_token("t", "Wolf", values=HOPE_VALUES)],
        "gone": ["Actor.Bo"],
    },
    {
        "type": "census",
        "documents": [build_actor("Ana", values=HOPE_VALUES), build_actor("Wolf")],
        "settings": {},
        "clock": CLOCK_FRAME,
    },
    {"type": "enrol", "id": "", "uuid": "Actor.Bo", "character": "bo"},
    {"type": "choose", "id": "", "question": "time", "choice": "play"},
    {"type": "edit", "id": "", "user": GM_USER, "uuid": "Actor.Ana", "values": HOPE_VALUES, "icons": {"hidden": True}},
    {"type": "sheets", "id": "", "user": GM_USER, "sheets": {"Actor.Ana": {"class": "Bard"}}},
    {"type": "propose", "id": "", "candidates": [build_actor("Cy", played=True, data={"system": {"difficulty": 3}})]},
    {"type": "make-actor", "id": "", "character": "bo"},
    {"type": "synced", "entry": 1, "problems": {"Actor.Ana": "vetoed"}},
    CLOCK_FRAME,
]


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    """A fake tab with two linked actors, in a Daggerheart campaign whose daemon must print no traceback."""
    root = tmp_path_factory.mktemp("frames")
    gloam = GloamRunner(root / "campaign", root / "home")
    served_campaign = ServedCampaign(
        gloam, "daggerheart", load_templates("daggerheart").SETUP_SCRIPT, settings='[mirror]\npreset = "foundryborne"'
    )
    tab = served_campaign.connect_tab(build_actor("Ana"), build_actor("Wolf"))
    tab.link_actor("Ana")
    tab.link_actor("Wolf")
    yield tab
    served_campaign.close()
    gloam.close()
    assert "Traceback" not in served_campaign.daemon.read_output()


_request_ids = count()


@FUZZ_SETTINGS
@given(data=st.data())
def test_fuzzed_frame_causes_no_internal_error(tab, data):
    valid_value = data.draw(st.sampled_from(FRAMES))
    frame = json.dumps(
        mutate_value(data, valid_value | {"id": str(next(_request_ids))} if "id" in valid_value else valid_value)
    )
    if not data.draw(st.integers(0, 9)):
        frame = frame.encode()[: data.draw(st.integers(0, 20))] + data.draw(st.binary(max_size=4))
    tab.socket.send(frame)
    tab.send_frame("inspect", id="end")
    while (response := json.loads(tab.socket.recv(timeout=30))).get("id") != "end":
        assert response.get("code") != "fault"
