"""The eight-hour rest, and Regain."""

from typing import Annotated

from gloaming.rulesets.lens.rules import REAL_TIME, REGAIN, REGAIN_SUM
from gloaming.rulesets.lens.sheet import POOLS, Character, Lens, Pool
from gloaming.sdk import (
    HOUR,
    BoundedText,
    Die,
    GameObject,
    Modifier,
    RollEvent,
    RollResult,
    Rule,
    Timer,
    Usage,
    Verb,
    Who,
    about,
    add_points,
    advance_clock_for_rest,
    fire_game_event,
    form_field,
    select,
    start_timer,
    stop_timers,
    sum_dice,
)

REST_SECONDS = 8 * HOUR


class PendingRest(GameObject, frozen=True, kw_only=True, tag="rest"):
    """A rest that is running on the wall clock.

    Its dice are rolled at the start and shown at the end. A timer cannot roll, since a query also fires it.
    """

    dice: Annotated[dict[Pool, tuple[Die, ...]], about("The Regain dice of each pool.")]
    disturbed: Annotated[bool, about("Whether the sleeper has lost points since it began.")] = False


class Rest(Verb, frozen=True, tag="rest"):
    """Rest eight hours: each pool Regains, and Brace conditions end. The clock moves once, however many rest.

    On the wall clock, a player's rest takes eight real hours.

    With --dice, each sleeper takes twelve: three each for Body, Mind, Spirit and Luck, full or not.
    """

    usage = Usage("who", "rest party --disturbed mira", access="owner", gm_fields="disturbed")

    who: Who
    disturbed: Annotated[
        BoundedText,
        about("Those of them who Regain but keep their Brace conditions."),
        form_field("Disturbed, and still Braced", picker="actors"),
    ] = ""

    def resolve(self, play: Lens) -> None:
        """Advance the clock eight hours, roll Regain for each selected actor, and fire the rest events."""
        resting_actors = select(play, self.who)
        if not resting_actors:
            return
        if play.settings.clock == "wall" and not play.principal.gm:
            play.announce("Rest begins, 8h")
            for actor in resting_actors:
                _start_rest(play, actor)
            return
        disturbed_ids = self._select_disturbed_ids(play, {actor.id for actor in resting_actors})
        play.announce("Rest, 8h")
        for actor in resting_actors:
            _remove_pending_rest(play, actor)
        advance_clock_for_rest(play, REST_SECONDS)
        rested_actors = play.reload_actors(resting_actors)
        for actor in rested_actors:
            _regain_pools(play, actor, _roll_regain_dice(play), is_disturbed=actor.id in disturbed_ids)
        _fire_rest_events(play, rested_actors, disturbed_ids)

    def _select_disturbed_ids(self, play: Lens, resting_ids: set[str]) -> set[str]:
        """Return the ids of the actors that `disturbed` selects. Skip or refuse any that is not in `resting_ids`."""
        if not self.disturbed:
            return set()
        selection = select(play, self.disturbed)
        for actor in selection:
            if actor.id not in resting_ids:
                selection.skip_actor(play, actor, "is not one of the sleepers, and so cannot be disturbed", REGAIN_SUM)
        return {actor.id for actor in selection}


def roll_save_total(play: Lens, title: str) -> RollResult:
    """Roll the campaign's three Save dice, and return a result named `title` with their sum."""
    return _build_total(title, _roll_save_dice(play), 0)


def _roll_save_dice(play: Lens) -> tuple[Die, ...]:
    return tuple(play.roll(play.house.campaign_type.save_die) for _ in range(3))


def _build_total(title: str, dice: tuple[Die, ...], persistence: int) -> RollResult:
    modifiers = (Modifier("Persistence", persistence),) if persistence else ()
    return RollResult(title, dice, modifiers, sum_dice(dice) + persistence)


def emit_roll_total(play: Lens, actor: Character, roll: RollResult, rule: Rule) -> int:
    """Emit `roll` for `actor` under `rule`, and return its total.

    The roll cannot be tweaked, so it is not stored as the actor's latest roll.
    """
    play.emit_event(RollEvent(actor.id, actor.name, roll, rule.id, actor.npc))
    return roll.total or 0


def disturb_rest(play: Lens, actor: Character) -> None:
    """Mark the running rest of `actor` as disturbed, if it has one."""
    if REST_TIMER.name in actor.timers:
        for pending_rest in play.list_objects(PendingRest, actor.id):
            play.update(pending_rest, disturbed=True)


def _start_rest(play: Lens, actor: Character) -> None:
    """Start a rest of `actor` that completes after REST_SECONDS. Refuse it if one is running."""
    if REST_TIMER.name in actor.timers:
        raise REAL_TIME.broken(f"{actor.name} is already resting.")
    _remove_pending_rest(play, actor)
    play.put(PendingRest(id=f":rest:{actor.id}", owner=actor.id, dice=_roll_regain_dice(play)))
    play.remark(start_timer(play, actor, REST_TIMER.name, REST_SECONDS), "starts resting", REAL_TIME)


def _finish_rest(play: Lens, actor: Character) -> None:
    """Apply the running rest of `actor`, whose timer is due."""
    if pending_rest := _remove_pending_rest(play, actor):
        play.remark(actor, "has rested", REAL_TIME)
        _regain_pools(play, actor, pending_rest.dice, is_disturbed=pending_rest.disturbed)
        _fire_rest_events(play, [play.get_actor(actor.id)], {actor.id} if pending_rest.disturbed else set())


def _remove_pending_rest(play: Lens, actor: Character) -> PendingRest | None:
    """Stop the rest timer of `actor`, and delete and return its running rest, if any."""
    stop_timers(play, actor, REST_TIMER.name)
    if pending_rest := next(iter(play.list_objects(PendingRest, actor.id)), None):
        play.drop(pending_rest)
    return pending_rest


def _fire_rest_events(play: Lens, actors: list[Character], disturbed_ids: set[str]) -> None:
    fire_game_event(play, "rest", actors)
    fire_game_event(play, "undisturbed-rest", [actor for actor in actors if actor.id not in disturbed_ids])


def _roll_regain_dice(play: Lens) -> dict[Pool, tuple[Die, ...]]:
    return {pool: _roll_save_dice(play) for pool in POOLS}


def _regain_pools(play: Lens, actor: Character, dice: dict[Pool, tuple[Die, ...]], *, is_disturbed: bool) -> None:
    """Add the Regain from `dice` to each pool of `actor` that is below its maximum, and emit if `is_disturbed`."""
    actor = play.get_actor(actor.id)
    for pool, pool_dice in dice.items():
        roll = _build_total(f"Regain {pool.capitalize()}", pool_dice, actor.get_quality(pool, "persistence"))
        if actor.meters[pool].value < actor.meters[pool].max:
            # Three dice total at least 3 and Persistence is at least -2, so the amount is positive.
            add_points(play, actor, pool, emit_roll_total(play, actor, roll, REGAIN), REGAIN)
    if is_disturbed:
        play.remark(actor, "disturbed", REGAIN_SUM)


REST_TIMER = Timer("rest", "Rest ends", _finish_rest)
