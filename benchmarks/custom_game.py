"""A game that gloam.toml declares, against Hexenstein, and the odds of the largest dice expressions."""

from functools import partial

from benchmarks.results import ResultRow, build_ratio_row, format_milliseconds, time_alternately, time_call

MAX_RATIO = 1.2
MAX_ODDS_SECONDS = 1
ACTOR_COUNT = 100
WORST_ROW_COUNT = 4

#: Each command of the custom game, and its counterpart. Hexenstein has no dice, so a spend stands for a roll.
COUNTERPARTS = {
    "new Cy --set might=2 --set hp=12": "new Cy --aether 4 --vitality 3",
    "spend ana 1 luck": "spend ana 1 aether",
    "hit ana 1 hp": "hit ana 1",
    "heal bo 1 hp": "heal bo 1",
    "gain ana 1 strain": "heal ana 1 strain",
    "rest party short": "rest party short",
    "rest party long": "rest party long",
    "roll ana attack --vs 12": "spend ana 1 flux",
    "set ana might 4": "set ana void 0",
    **{
        line: line
        for line in (
            *("apply ana marked --custom", "refresh bo", "end scene", "advance 1h", "sunset", "remove bo"),
            *("show ana", "status", "get ana name"),
        )
    },
}
#: The starter game's track. Hexenstein gets it too, so that `end scene` visits every actor in both games.
TRACK_SETTINGS = '[meters.strain]\nmax = 3\nstart = 0\nrefresh = { scene = "empty", sunrise = -1 }\n'
#: They give `heal`, `rest` and `refresh` something to do.
SETUP_LINES = {
    "custom": ("hit bo 1", "spend bo 1 luck"),
    "hexenstein": ("hit bo 1", "spend bo 1 aether"),
}
#: The slowest shapes at the limits: the most dice, the most kept dice, the most terms, and both kinds together.
LARGEST_EXPRESSIONS = ("100d10", "100d5kh99", "25d20kl24", "+".join(["2d10"] * 40), "50d10kh49-50d10")


def measure_custom_game(bench):
    """Each command of a custom game against Hexenstein's, and `odds` for the largest expressions."""
    games = ("custom", "hexenstein")
    campaigns = [bench.get_campaign(ACTOR_COUNT, 0, game, "custom") for game in games]
    with (campaigns[1].root / "gloam.toml").open("a", encoding="utf-8") as file:
        file.write(TRACK_SETTINGS)
    odds_seconds = {
        expression: min(
            time_call(campaigns[0], f"odds ana {expression} --vs 9") for _ in range(bench.get_round_count(3))
        )
        for expression in LARGEST_EXPRESSIONS
    }
    clients = list(map(bench.connect_client, campaigns))
    for game, client in zip(games, clients, strict=True):
        for line in SETUP_LINES[game]:
            client.time_change(line)
    rows = []
    for lines in COUNTERPARTS.items():
        timers = [partial(_time_and_undo, client, line) for client, line in zip(clients, lines, strict=True)]
        measure = partial(time_alternately, *timers, aggregate=_get_lower_quartile)
        seconds, peer_seconds = measure(rounds=bench.get_round_count(100))
        if seconds > peer_seconds * MAX_RATIO:  # Repeat with more samples, to rule out noise.
            seconds, peer_seconds = measure(rounds=bench.get_round_count(500))
        rows.append(
            build_ratio_row(MAX_RATIO, f"Custom `{lines[0]}`", seconds, f"Hexenstein `{lines[1]}`", peer_seconds)
        )
    rows.sort(key=lambda row: -row.goal_fraction)
    passed_count = sum(row.goal_fraction <= 1 for row in rows)
    yield ResultRow(
        f"A custom game's commands against Hexenstein's, by wire, with {ACTOR_COUNT} actors",
        f"{passed_count} of {len(rows)} within {MAX_RATIO}×",
        goal="all",
        goal_fraction=rows[0].goal_fraction,
    )
    yield from rows[: None if bench.every_verb else WORST_ROW_COUNT]
    expression, seconds = max(odds_seconds.items(), key=lambda item: item[1])
    yield ResultRow(
        f"`gloam odds` with no daemon, slowest of {len(odds_seconds)} at the limits: `{expression[:20]}`",
        format_milliseconds(seconds),
        goal=f"at most {MAX_ODDS_SECONDS} s",
        goal_fraction=seconds / MAX_ODDS_SECONDS,
    )


def _get_lower_quartile(samples):
    """Return the lower quartile of `samples`, which disk syncs disturb less than their minimum or their median."""
    return sorted(samples)[len(samples) // 4]


def _time_and_undo(client, line):
    """Return the seconds that `line` takes through `client`, and undo its entry if it made one."""
    seconds = client.time_request(line)
    if entry_number := client.get_entry_number():
        client.time_change(f"undo {entry_number}")
    client.wait_for_maintenance()
    return seconds
