"""Random triggers for any game, and the firings in a response."""

import json
import tomllib

import msgspec

from gloaming.engine.events import TriggerEvent
from gloaming.engine.execution.inputs import GM
from gloaming.engine.execution.settings_update import InvalidSettingError, diff_settings, read_settings
from gloaming.engine.verb import CommandEnvelope
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import generate_line, list_setup_lines

ADDITIONS = """
[meters.verve]
max = 3
refresh = { sunset = "1d2", scene = -1 }

[conditions.chilled]
lasts = "5h"

[conditions.marked]
stacks = true
"""

_COMMON_LINES = (
    "apply event:who chilled",
    "apply party chilled --for 7m",
    "apply event:who marked --secret --for 9h",
    "clear event:who marked --all",
    "spend event:who 1 verve",
    "set all verve -1",
    "end scene",
    "sunset",
)


def format_trigger(name, **keys):
    """Return the TOML table of the trigger `name` with `keys`."""
    return f"\n[triggers.{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def list_fired_names(response):
    """Return the name of each trigger that fired in `response` and was not refused, in order."""
    return [event.trigger for event in response.events if isinstance(event, TriggerEvent) and not event.refusal]


def add_settings(harness, text):
    """Add the meters and conditions in the TOML `text` to those of `harness`, and replace its triggers."""
    current = harness.campaign.state.settings
    data, added = msgspec.to_builtins(current) | {"trigger_order": []}, tomllib.loads(text)
    data |= added | {key: data[key] | added.get(key, {}) for key in ("meters", "conditions")}
    edits = diff_settings(current, read_settings(harness.game, data))
    harness.campaign.execute_command(CommandEnvelope(command={"type": "configure", "edits": edits}), GM)


def generate_triggers(game, random, count=6):
    """Return TOML with ADDITIONS and `count` valid random triggers for the game named `game`."""
    harness = InMemoryCampaign(game)
    rules, settings = harness.game, harness.campaign.state.settings
    conditions = ["chilled", "marked", "chilled", *rules.conditions]
    event_groups = [
        ["sunrise", "sunset", "at:06:00", "at:21:15", "every:5h", "every:97m", "every:4d"],
        [*rules.boundaries, *rules.list_rest_events(settings)],
        [f"{change}:{name}" for change in ("gained", "lost") for name in conditions],
        [f"empty:{name}" for name in ("verve", *rules.meters)],
    ]
    text = ADDITIONS
    while (index := text.count("[triggers.")) < count:
        lines = [
            random.choice(_COMMON_LINES) if random.random() < 0.5 else generate_line(game, random.choice)
            for _ in range(random.randint(1, 2))
        ]
        on = random.choice(event_groups[0] if index < 2 else random.choice(event_groups))
        table = format_trigger(
            f"t{count - index}", on=on, who=random.choice(["", "", "party", "has:chilled"]), run=lines
        )
        try:
            add_settings(harness, text + table)
        except InvalidSettingError:
            continue
        text += table
    return text


def create_triggered_campaign(game, text, seed=0):
    """Return an in-memory campaign with the test actors of `game`, and the TOML `text` added to its settings."""
    harness = InMemoryCampaign(game, *list_setup_lines(game), seed=seed)
    add_settings(harness, text)
    return harness
