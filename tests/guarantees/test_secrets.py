"""Two campaigns that differ only in their secrets send the players the same frames, byte for byte.

The players' queries contain the first campaign's secret words, which match nothing in the second.
"""

import os
import re
from itertools import count
from random import Random
from types import SimpleNamespace

import msgspec
import pytest

from gloaming.campaign import input_providers
from gloaming.client import base_client
from gloaming.engine.arguments import get_arguments
from gloaming.engine.execution.inputs import GM, PUBLIC_AUDIENCE, Principal
from gloaming.engine.verb import CommandEnvelope
from gloaming.errors import GloamingError
from gloaming.foundry.chat import build_message
from gloaming.protocol.messages import Done
from gloaming.server.subscriptions import Feed, Subscriptions
from tests.guarantees.samples import GAMES, build_sample_commands
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import CHOICE_PATTERN, generate_line, list_setup_lines
from tests.support.triggers import add_settings, list_fired_names

GUESSED_WORD, CANARY = "zqxwarbler", "zqycanary"
#: The numeric canary in an NPC's fields is 77750, which commands change by a few points.
CANARY_NUMBER = re.compile(r"\b777\d\d\b")
STEP_COUNT = 60
SEEDS = range(int(os.environ.get("SECRET_SEEDS", "1")))

UNPAIRED_GM = Principal("tab", "Cole", gm=True)

#: The GM's secret commands. WORD is replaced by the secret word, and NUMBER by the secret number.
SECRET_SETUP_LINES = ['new "Lurking WORD" --like wolf --group WORD-gang', "apply lurking WORD-curse --custom"]
SECRET_TEMPLATES = {
    "hexenstein": [
        "set {wolf|lurking} {aether.max|void.max|armor.max} NUMBER",
        "set lurking {vitality.max|psyche.max} NUMBER",
    ],
    "lens": [
        "set {wolf|lurking} {body.max|spirit.max|xp} NUMBER",
        "ability {wolf|lurking} WORD-craft mind --training master",
        "faction {wolf|lurking} WORD-guild 1",
    ],
    "carrington": [
        "aspect add {wolf|lurking} WORD-past",
        "knack {wolf|lurking} WORD-knack",
        "set {wolf|lurking} ability.{WORD-art|charm} RANK",
    ],
    "pairs": ["set {wolf|lurking} load NUMBER", "set {wolf|lurking} {str|dex|wis} SMALL"],
    "custom": ["set {wolf|lurking} {hp.max|luck.max|might} NUMBER", "set {wolf|lurking} wits SMALL"],
    "daggerheart": [
        "set {wolf|lurking} difficulty NUMBER",
        'set {wolf|lurking} motives "WORD-plan, howl"',
        "experience {wolf|lurking} WORD-lore SMALL --new",
        "aspect add WORD-trap --hidden {|--on ana|--on wolf|--on lurking} {|--free SMALL}",
        "aspect reword WORD-trap WORD-trap{|-sprung}",
        "aspect clear WORD-trap",
        "hold lurking --invoke WORD-plan {|--against ana} --force",
    ],
}
COMMON_SECRET_TEMPLATES = [
    "group {wolf|lurking} WORD-gang {|--remove}",
    "group ana WORD-{gang|cell} {|--remove}",
    'rename lurking "Lurking WORD{| the Elder}"',
    "{apply|clear} lurking WORD-curse",
    "apply {ana|wolf|party} {WORD-curse|WORD-hex} --custom --secret {|--for 2m|--for 1d}",
    "clear {ana|wolf} WORD-hex",
    "set {ana|wolf} note.{plan|WORD} WORD-{rich|poor}",
]

#: Their names are secret, and so are some causes and effects of each. The last is refused.
SECRET_TRIGGERS = """
[triggers]
WORD-scene = { on = "scene", run = ["set ana note.omen WORD", "apply lurking WORD-curse --custom"], notify = "all" }
WORD-dusk = { on = "sunset", run = ["apply party WORD-hex --custom --secret", "refresh all"], notify = "all" }
WORD-hexed = { on = "gained:WORD-hex", run = ["group event:who WORD-cell"], notify = "all" }
WORD-freed = { on = "lost:WORD-curse", run = ["set event:who note.plan WORD-free"], notify = "all" }
WORD-noon = { on = "at:12:00", who = "lurking", run = ["apply lurking,ana marked --custom"], notify = "all" }
WORD-roll = { on = "session", run = ["ROLL"], notify = "all" }
WORD-fails = { on = "sunrise", run = ["set ana note.x y", "set WORD-nobody note.x y"], notify = "all" }
"""
#: A command that would reveal its NPC if the GM sent it.
ONSTAGE_LINES = {
    "hexenstein": "heal lurking 1",
    "lens": "roll lurking body --vs 5",
    "carrington": "roll lurking charm",
    "pairs": "roll lurking control",
    "daggerheart": "roll lurking",
    "custom": "roll lurking 1d6",
}

SELECTOR_CHOICES = (
    f"{{wolf|ana|all|npcs|lurking|lurk|{GUESSED_WORD}|zqxwarblr|zq|group:{GUESSED_WORD}-gang|has:zq|all,not:lurking}}"
)
WORD_CHOICES = (
    f"{{{GUESSED_WORD}|{GUESSED_WORD}-{{curse|trap|craft|lore|past|plan}}|zq|zqxwarblr-curse|{GUESSED_WORD}-hex"
    f"|note.plan|note.{GUESSED_WORD}|groups|name|seen|FIELD}}"
)
FIELD_CHOICES = (
    "{aether.max|vitality|hp|might|body.max|xp|boxes.max|load|str|agility|difficulty|motives|experiences|marked"
    "|unstable}"
)
PROBE_TEMPLATES = [
    f"{{status|show|who|chart|log}} {SELECTOR_CHOICES}",
    f"{{get|why}} {SELECTOR_CHOICES} {WORD_CHOICES}",
    f"{{get|why}} wolf {WORD_CHOICES}",
    f"{{get|why}} {{table|roll|aspect:zq|aspect:{GUESSED_WORD}-trap}} {{time|fear|difficulty|total|free|state|text}}",
    "{log|recap|status|aspect list|house|replay|log --as-test|log --verb set,new,apply,group|log --sender gm|triggers}",
    f"{{log --follow|show ana|get ana groups|why ana groups|group ana {GUESSED_WORD}-none --remove}}",
    f"odds {SELECTOR_CHOICES} {{|body|attack|might|charm|agility|{WORD_CHOICES}}} {{|--vs 8}}",
    f"odds ana {{--against {SELECTOR_CHOICES}|--invoke {WORD_CHOICES}"
    f"|--overturn {WORD_CHOICES} --vs 5|--create {WORD_CHOICES} --on {SELECTOR_CHOICES}}}",
    f"{{invoke|tag}} {{ana|lurking|zq}} {WORD_CHOICES}",
    f"{{apply|clear|refresh}} {SELECTOR_CHOICES} {WORD_CHOICES}",
    f"set {SELECTOR_CHOICES} {WORD_CHOICES} {{0|1}}",
    f"{{clear|accept}} {SELECTOR_CHOICES} {WORD_CHOICES}",
    f"amend ENTRY {{set lurking {WORD_CHOICES} 0|hit lurking 1|clear lurking --all|aspect reveal {GUESSED_WORD}-trap}}",
    "{undo ENTRY|hit wolf 3|enter all} --dry-run",
]


class RecordedRun:
    """A seeded command sequence that records every frame sent to principals who cannot read secrets."""

    def __init__(self, game, seed, secret_word, secret_number):
        self.game, self.random = game, Random(seed)
        self.substitutions = {
            "WORD": secret_word,
            "NUMBER": str(secret_number),
            "SMALL": str(2 + secret_number % 7),
            "FIELD": FIELD_CHOICES,
        }
        self.substitutions["RANK"] = "poor" if secret_number % 2 else "superb"
        self.harness = InMemoryCampaign(game, *list_setup_lines(game), "set wolf seen yes", seed=seed)
        self.harness.apply_settings('[players]\nallow = ["apply", "clear", "set", "refresh"]', keep_current=True)
        self.subscriptions = Subscriptions(self.harness.campaign)
        self.subscriptions.update_listener = lambda update, _: self.record_frames(
            self.latest_command, update, *map(build_chat_card, update.log)
        )
        self.players = (
            self.harness.create_player("Ana"),
            self.harness.create_player("Wolf"),
            PUBLIC_AUDIENCE,
            UNPAIRED_GM,
        )
        self.received_frames, self.commit_count, self.latest_command = [], 0, None

    def record_frames(self, cause, *frames):
        """Record `frames` as JSON, with the command `cause` that produced them."""
        self.received_frames.append((cause, msgspec.json.encode(frames).decode()))

    def expand_template(self, line):
        """Return `line` with its placeholders substituted and each `{a|b}` resolved at random."""
        for key, value in (self.substitutions | {"ENTRY": self.choose_recent_entry()}).items():
            line = line.replace(key, value)
        while CHOICE_PATTERN.search(line):
            line = CHOICE_PATTERN.sub(lambda match: self.random.choice(match[1].split("|")), line)
        return line

    def choose_recent_entry(self):
        """Return the number of one of the last six entries, as a string."""
        return str(max(1, self.harness.campaign.journal.latest_number - self.random.randrange(6)))

    def send_line(self, line, principal=GM):
        """Expand `line` and send it as `principal`. Return the response, or None if the line does not parse."""
        try:
            envelope = self.harness.parse_line(self.expand_template(line))
        except GloamingError:
            return None
        response, self.latest_command = self.harness.send_envelope(envelope, principal), envelope.command
        if not principal.secrets:
            self.record_frames(envelope.command, response)
        self.commit_count += isinstance(response, Done) and bool(response.entry)
        self.record_frames(envelope.command, self.subscriptions._build_update(Feed("table")))
        self.subscriptions.publish_update()
        return response

    def generate_public_line(self, excluded_pattern):
        """Return a random command line that does not match `excluded_pattern`."""
        while re.search(excluded_pattern, line := generate_line(self.game, self.random.choice)):
            pass
        return line

    def run_random_commands(self, excluded_pattern):
        """Run STEP_COUNT rounds of commands, corrections and probes, skipping lines that match `excluded_pattern`.
        Return self.
        """
        choose = self.random.choice
        for line in SECRET_SETUP_LINES:
            assert isinstance(self.send_line(line), Done)
        triggers = SECRET_TRIGGERS.replace("ROLL", ONSTAGE_LINES[self.game])
        add_settings(self.harness, triggers.replace("WORD", self.substitutions["WORD"]))
        self.harness.campaign.listeners.append(
            lambda commit: self.record_frames("notifications", [delivery.text for delivery in commit.deliveries])
        )
        for line in ("end scene", "end session", "advance 1d"):
            assert list_fired_names(self.send_line(line))
        for line in SECRET_TEMPLATES[self.game]:
            self.send_line(line)
        for _ in range(STEP_COUNT):
            self.send_line(
                f"{self.generate_public_line(excluded_pattern)} -m WORD-note",
                choose((GM, GM, UNPAIRED_GM, self.players[0])),
            )
            self.send_line(choose(SECRET_TEMPLATES[self.game] + COMMON_SECRET_TEMPLATES))
            if self.random.random() < 0.3:
                correction = choose(
                    ("undo", "undo ENTRY", "redo", f"amend ENTRY {self.generate_public_line(excluded_pattern)}")
                )
                self.send_line(f"{correction} -m WORD-note", choose((GM, UNPAIRED_GM)))
            for line in self.random.sample(PROBE_TEMPLATES, 5):
                self.send_line(line, choose(self.players))
        self.probe_every_verb()
        self.record_frames("snapshot", self.subscriptions.build_snapshot("table"))
        return self

    def probe_every_verb(self):
        """Send each verb as each player, targeting a hidden actor and a nonexistent one, and record the responses."""
        for command in build_sample_commands(self.game).values():
            for principal in self.players:
                for who in ("lurking", "zq") if "who" in command else (None,):
                    envelope = CommandEnvelope(command=command | {"who": who} if who else command)
                    if who or command["type"] in ("export", "replay", "log", "recap", "chart"):
                        self.record_frames(envelope.command, self.harness.send_envelope(envelope, principal))

    def send_invalid_npc_commands(self):
        """Send every verb at Wolf with each argument invalid in turn, since errors often list valid values. Return
        self.
        """
        for line in SECRET_TEMPLATES[self.game] * 3:
            self.send_line(line.replace("{wolf|lurking}", "wolf"))
        fields = self.harness.run_line("show wolf").value[0]
        invalid_commands = [
            {"type": "set", "field": field, "value": value}
            for field in fields
            if self.substitutions["WORD"] not in field
            for value in ("zq", "", "0", "999999")
        ]
        for tag, command in build_sample_commands(self.game).items():
            for name, argument in get_arguments(self.harness.campaign.verbs[tag]).items() if "who" in command else ():
                for invalid_value in {"text": ["yx", "e", "duelist"], "number": [0, 1, 999_999]}.get(
                    argument.kind, [True]
                ):
                    invalid_commands.append(command | {name: [invalid_value] if argument.many else invalid_value})
        for command in invalid_commands:
            for principal in (UNPAIRED_GM, self.players[1]):
                self.latest_command = command | {"who": "wolf"}
                response = self.harness.send_envelope(CommandEnvelope(command=self.latest_command), principal)
                self.record_frames(self.latest_command, response)
                if isinstance(response, Done) and response.entry:
                    self.subscriptions.publish_update()
                    self.send_line("undo")
        return self


def build_chat_card(entry):
    """Return the Foundry chat message for `entry`."""
    return build_message(entry, post=True)


@pytest.fixture
def create_run(monkeypatch):
    """A factory of `RecordedRun` objects, which all get the same timestamps, entity ids and request ids."""

    def create_deterministic_run(*arguments):
        ticks = count(10**18, 10**9)
        monkeypatch.setattr(
            input_providers, "time", SimpleNamespace(time=lambda: next(ticks) / 1e9, time_ns=ticks.__next__)
        )
        monkeypatch.setattr(input_providers.LiveInputProvider, "_last_id", 0)
        monkeypatch.setattr(base_client, "os", SimpleNamespace(urandom=Random(0).randbytes))
        return RecordedRun(*arguments)

    return create_deterministic_run


def assert_same_frames(first_run, second_run):
    """Assert that `first_run` committed over 10 entries, and that `second_run` recorded the same frames."""
    assert first_run.commit_count > 10
    for (cause, frames), (_, other_frames) in zip(first_run.received_frames, second_run.received_frames, strict=True):
        if frames != other_frames:
            index = max(
                0,
                next(index for index in count() if frames[index : index + 1] != other_frames[index : index + 1]) - 200,
            )
            pytest.fail(f"{cause}\n{frames[index : index + 400]}\n{other_frames[index : index + 400]}")


def assert_no_canary(recorded_run):
    """Assert that no frame of `recorded_run` contains the canary word or number."""
    assert [
        (cause, frames[:300])
        for cause, frames in recorded_run.received_frames
        if CANARY in frames.casefold() or CANARY_NUMBER.search(frames)
    ] == []


@pytest.mark.parametrize("game", GAMES)
async def test_no_error_about_an_npc_leaks_its_fields(create_run, game):
    assert_no_canary(create_run(game, 0, CANARY, 77750).send_invalid_npc_commands())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", GAMES)
async def test_no_secret_word_changes_what_players_receive(create_run, game, seed):
    # `enter all` is excluded because it deliberately reveals the actors.
    guessed_run, canary_run = (
        create_run(game, seed, secret_word, 77750).run_random_commands("enter all")
        for secret_word in (GUESSED_WORD, CANARY)
    )
    assert_same_frames(guessed_run, canary_run)
    assert_no_canary(canary_run)
    gm_log = msgspec.json.encode(canary_run.harness.run_line("log --limit 1000")).decode()
    assert f"{CANARY}-note" in gm_log and f"Lurking {CANARY}" in gm_log
    # Carrington's numbers are too few and too small for a canary. The next test covers them.
    assert CANARY_NUMBER.search(gm_log) or game == "carrington"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", GAMES)
async def test_npc_numbers_do_not_affect_player_frames_until_a_rule_uses_them(create_run, game, seed):
    assert_same_frames(
        *(
            create_run(game, seed, GUESSED_WORD, secret_number).run_random_commands(r"wolf|\ball\b|howl|nose")
            for secret_number in (9, 77750)
        )
    )


@pytest.mark.parametrize("line", ["who group:{}", "status party,not:group:{}", "log group:{}", "rest group:{} long"])
def test_a_group_selector_tells_players_nothing(line):
    harness = InMemoryCampaign("hexenstein", "new Ana", "group ana cultists")
    for principal in (harness.create_player("Ana"), UNPAIRED_GM):
        errors = [harness.run_refused(line.format(group), principal) for group in ("cultists", "bakers")]
        assert [error.code for error in errors] == ["forbidden"] * 2
        assert errors[0].message == errors[1].message


@pytest.mark.parametrize("line", ["invoke lurker ambush", "hold lurker --gm-invoke ambush --against ana"])
async def test_an_npc_that_holds_an_invoke_is_unseen_until_it_rolls(line):
    harness = InMemoryCampaign("daggerheart", "new Ana", "new Lurker --npc --motives ambush", line, "end scene", line)

    def read_public_text():
        frames = Subscriptions(harness.campaign).build_snapshot("table"), harness.run_line("log", PUBLIC_AUDIENCE)
        return msgspec.json.encode(frames).decode()

    assert "Lurker" not in read_public_text()
    harness.run_line("roll lurker")
    assert "Lurker" in read_public_text()


async def test_an_update_has_the_events_of_its_audience():
    harness = InMemoryCampaign("hexenstein", "new Ana --vitality 4", "new Lurker --npc --vitality 4")
    subscriptions = Subscriptions(harness.campaign)
    subscriptions.update_listener = lambda *_: None
    harness.run_line("hit all 1")
    for audience, expected_names in (("gm", ["Ana", "Lurker"]), ("table", ["Ana"])):
        (entry,) = subscriptions._build_update(Feed(audience)).log
        assert [event.name for event in entry.events[1:]] == expected_names
