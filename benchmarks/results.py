"""Interleaved timing, and the rows of the result table."""

import time
from statistics import median
from typing import NamedTuple


class ResultRow(NamedTuple):
    """One row of the Markdown table."""

    description: str
    gloaming_value: str
    comparison: str = ""
    ratio: str = ""
    goal: str = ""
    #: The measurement as a fraction of what the goal allows, so over 1 is a miss. None if there is no goal.
    goal_fraction: float | None = None

    def __str__(self):
        verdict = "" if self.goal_fraction is None else "met" if self.goal_fraction <= 1 else "**missed**"
        return f"| {' | '.join((*self[:-1], verdict))} |"


TABLE_HEADER = "| Work | Gloaming | Against | Ratio | Goal | |\n|---|--:|---|--:|---|---|"


def time_call(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def time_alternately(*timers, rounds, batch_size=1, aggregate=median, warm_up=True):
    """Return the aggregated seconds of each of `timers`, which run their operation once and return its duration.

    Their order is reversed each round, so that noise affects them equally. With `warm_up`, each first runs untimed.
    """
    times = {timer: [] for timer in timers}
    for timer in timers if warm_up else ():
        timer()
    for round_index in range(rounds):
        for timer in timers[:: -1 if round_index % 2 else 1]:
            times[timer] += [timer() for _ in range(batch_size)]
    return [aggregate(samples) for samples in times.values()]


def format_milliseconds(seconds):
    return f"{seconds * 1000:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.002 else 3}f} ms"


def build_ratio_row(limit, description, gloaming_value, peer_name, peer_value, format_value=format_milliseconds):
    """Return a row whose goal is a ratio of at most `limit`. If that is None, the row has no goal."""
    ratio = gloaming_value / peer_value
    goal = f"at most {limit:g}×" if limit else ""
    return ResultRow(
        description,
        format_value(gloaming_value),
        f"{peer_name} {format_value(peer_value)}",
        f"{ratio:.2f}×",
        goal,
        limit and ratio / limit,
    )


def build_speedup_row(factor, description, gloaming_value, peer_name, peer_value):
    speedup = peer_value / gloaming_value
    ratio = f"{speedup:.1f}× faster" if speedup >= 1 else f"{1 / speedup:.1f}× slower"
    return ResultRow(
        description,
        format_milliseconds(gloaming_value),
        f"{peer_name} {format_milliseconds(peer_value)}",
        ratio,
        f"{factor:g}× faster",
        factor / speedup,
    )


def build_rate_row(goal, description, rate, comparison=""):
    return ResultRow(description, f"{rate:,.0f} a second", comparison, "", f"{goal:,} a second", goal / rate)
