"""Karma: the Referee spends a character's Void to lower their next roll."""

from gloaming.rulesets.lens.payment import spend_void
from gloaming.rulesets.lens.rules import KARMA, KARMA_COUNT
from gloaming.rulesets.lens.sheet import Character, Lens, adjust_counters, format_actor_error
from gloaming.sdk import Amount, Usage, Verb, Violation, Who, enforce_rules, select


class Karma(Verb, frozen=True, tag="karma"):
    """Spend a character's Void to lower their next roll, a tier for each point. Once a session."""

    usage = Usage("who amount", "karma mira 1", onstage=True)

    who: Who
    amount: Amount

    def resolve(self, play: Lens) -> None:
        """Convert `amount` Void of each selected actor to Karma, and set its `karma_used` flag."""
        play.announce("Karma")
        for actor in select(play, self.who):
            if self.amount > actor.void:
                raise KARMA_COUNT.broken(_format_insufficient_void_error(play, actor, self.amount))
            enforce_rules(play, find_karma_violation(play, actor, self.amount))
            spend_void(play, actor, self.amount, KARMA)
            play.change(adjust_counters(play, actor, KARMA, karma=self.amount), KARMA, karma_used=True)


def find_karma_violation(play: Lens, actor: Character, points: int) -> Violation | None:
    """Return the violation that spending `points` of Karma on `actor` would cause, or None."""
    if actor.karma_used:
        return Violation(
            KARMA, format_actor_error(play, actor, "has had Karma this session. It comes back with `end session`.")
        )
    if points > actor.void:
        return Violation(KARMA_COUNT, _format_insufficient_void_error(play, actor, points))
    uses_lifetime_void = play.house.karma_from == "lifetime"
    void_total = actor.void + (actor.void_spent if uses_lifetime_void else 0)
    if points > (max_points := (void_total + 1) // 2):
        verb_phrase = "has gained" if uses_lifetime_void else "holds"
        return Violation(
            KARMA,
            format_actor_error(
                play, actor, f"{verb_phrase} {void_total} Void, so Karma takes at most {max_points}, not {points}."
            ),
        )
    return None


def _format_insufficient_void_error(play: Lens, actor: Character, points: int) -> str:
    """Return the error message for `actor` holding less Void than `points`."""
    return format_actor_error(play, actor, f"holds {actor.void} Void, too little for {points} Karma.")
