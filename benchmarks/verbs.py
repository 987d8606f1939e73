"""Every verb of every game, through each route, on a campaign and on one ten times its size."""

import re
from functools import partial
from itertools import count
from random import Random

from msgspec.structs import replace

import gloaming
from benchmarks.results import ResultRow, build_ratio_row, time_alternately, time_call
from gloaming.campaign.commands.base import HistoryVerb
from gloaming.engine.execution.inputs import GM
from gloaming.engine.verb import Query
from gloaming.errors import GloamingError
from gloaming.rulesets import list_game_names
from gloaming.scenarios.parser import build_script_command, parse_script
from tests.support.in_memory_campaign import InMemoryCampaign
from tests.support.random_commands import generate_line, list_setup_lines

SIZES = (100, 1_000), (1_000, 10_000)
ONE_ACTOR, WHOLE_CAMPAIGN = 1.2, 12
#: These may read every actor. The rest are given a few actors.
WHOLE_CAMPAIGN_VERBS = {"status", "sunrise", "sunset", "end", "advance", "house", "replay", "recap", "chart"}
#: A correction needs something to correct, new each time. The last line is the one that is timed.
CORRECTIONS = {
    "undo": ("group bo g{n}", "undo"),
    "redo": ("group bo g{n}", "undo", "redo"),
    "amend": ("group bo g{n}", "amend {entry} group bo h{n}"),
}
#: Two games make no offers, Pairs has no pools of its own, and a custom game has no house rules.
UNUSED_VERBS = {
    "hexenstein": {"accept", "decline"},
    "pairs": {"spend", "refresh"},
    "custom": {"accept", "decline", "house"},
}
SEARCH_STEPS = 3_000
WORST_ROW_COUNT = 12

_unique_numbers = count()


def measure_verbs(bench):
    """Each verb by wire, Python API, .play line and CLI. The minimum time of each size is used."""
    all_rows = []
    for game in list_game_names():
        with bench:
            rows = list(_measure_game(bench, game))
        all_rows += rows
        passed_count, worst = sum(row.goal_fraction <= 1 for row in rows), max(row.goal_fraction for row in rows)
        description = f"Ten times the size: each verb of {game}, by wire, API, .play and CLI"
        yield ResultRow(
            description, f"{passed_count} of {len(rows)} within their limit", goal="all", goal_fraction=worst
        )
    yield from sorted(all_rows, key=lambda row: -row.goal_fraction)[: None if bench.every_verb else WORST_ROW_COUNT]


def _measure_game(bench, game):
    steps = list(generate_steps(game))
    campaigns = [bench.get_campaign(*size, game, "verbs") for size in SIZES]
    subjects = [(gloam, bench.connect_client(gloam)) for gloam in campaigns]
    for gloam in campaigns:
        gloam.api = bench.enter_context(gloaming.connect(gloam.root))
    for verb, *lines in steps:
        if not verb:
            for _, client in subjects:
                client.time_request(*lines)
            continue
        limit = WHOLE_CAMPAIGN if verb in WHOLE_CAMPAIGN_VERBS else ONE_ACTOR
        for route, (send, rounds) in ROUTES.items():
            # A script holds none of the history's verbs, and there `rules` names the game.
            if send is _time_script and (verb == "rules" or verb not in campaigns[0].game.verbs):
                continue
            timers = [partial(_time_step, send, gloam, client, verb, lines) for gloam, client in subjects]
            small, large = time_alternately(*timers, rounds=bench.get_round_count(rounds), aggregate=min, warm_up=False)
            if large > small * limit:  # Repeat, to rule out noise.
                retry_seconds = time_alternately(*timers, rounds=rounds + 1, aggregate=min, warm_up=False)
                small, large = min(small, retry_seconds[0]), min(large, retry_seconds[1])
            line = " ".join(lines[-1].partition(" --dice")[0].format(n="", entry="N").split())
            yield build_ratio_row(limit, f"{game} `{line}`, {route}", large, "a tenth of the size", small)


def _time_step(send, gloam, client, verb, lines):
    """Time the last line, and restore the game state."""
    *setup_lines, line = lines
    n = next(_unique_numbers)
    for candidate in setup_lines:
        client.time_change(candidate.format(n=n))
    seconds, entry = send(gloam, client, line.format(n=n, entry=client.get_entry_number()) if setup_lines else line)
    if entry and verb not in CORRECTIONS:
        client.time_change(f"undo {entry}")
    client.wait_for_maintenance()
    return seconds


def _time_request(gloam, client, line):
    return client.time_request(line), client.get_entry_number()


def _time_api_call(gloam, client, line):
    responses = []
    return time_call(lambda: responses.append(gloam.api.run_line(line))), responses[0].entry


def _time_script(gloam, client, line):
    """What `gloam run` does once it has started."""
    return time_call(
        lambda: client.time_request(build_script_command(client.game, parse_script(line, "bench.play")))
    ), client.get_entry_number()


def _time_cli_call(gloam, client, line):
    outputs = []
    seconds = time_call(lambda: outputs.append(gloam(line)))
    entry = re.match(r"\[(\d+)\]", outputs[0])
    return seconds, entry and not line.startswith(("log", "why")) and entry[1]


ROUTES = {
    "wire": (_time_request, 9),
    "API": (_time_api_call, 9),
    ".play": (_time_script, 9),
    "CLI": (_time_cli_call, 1),
}


def generate_steps(game):
    """Yield random commands as (None, line), and (verb, line) at the first point where each verb has an effect."""
    harness, random = InMemoryCampaign(game, *list_setup_lines(game)), Random(0)
    public_verbs = {tag: verb for tag, verb in harness.campaign.verbs.items() if not verb.usage.internal}
    examples = {tag: re.sub(r"\b(mira|edith|kit)\b", "ana", verb.usage.example) for tag, verb in public_verbs.items()}
    remaining_verbs = set(public_verbs) - set(CORRECTIONS) - UNUSED_VERBS.get(game, set())
    harness.run_line("apply ana marked --custom")
    yield None, "apply ana marked --custom"
    for _ in range(SEARCH_STEPS):
        line = generate_line(game, random.choice)
        if "all" in line.split():
            continue
        verb = harness.parse_line(line).command["type"]
        for tag, candidate in (*examples.items(), (verb, line)):
            if tag in remaining_verbs and (pinned_line := _pin_dice(harness, candidate, dry_run=True)):
                remaining_verbs.remove(tag)
                yield tag, pinned_line
        if not remaining_verbs:
            yield from ((tag, *lines) for tag, lines in CORRECTIONS.items())
            return
        if verb not in ("new", "rename", "remove", "house") and (
            pinned_line := _pin_dice(harness, line, dry_run=False)
        ):
            yield None, pinned_line
    raise AssertionError(f"random play of {game} never had a use for {', '.join(remaining_verbs)}")


def _pin_dice(harness, line, dry_run):
    """Return `line` with the dice that it rolled, which makes it deterministic, or None if it has no effect."""
    try:
        envelope = harness.parse_line(line)
        is_query = issubclass(harness.campaign.verbs[envelope.command["type"]], Query | HistoryVerb)
        result = harness.campaign.execute_command(replace(envelope, dry_run=dry_run), GM)
    except GloamingError:
        return None
    faces = ",".join(str(face) for _, face in result.play.inputs.dice)
    return (f"{line} --dice={faces}" if faces else line) if result.changed or is_query else None
