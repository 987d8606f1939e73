"""The latest roll of each actor, which is stored so that a later command can modify it."""

from msgspec.structs import replace

from gloaming.engine.events import RollEvent
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, GameObject
from gloaming.engine.rulebook import Rule
from gloaming.engine.values import Value
from gloaming.engine.widgets import RollResult


class Roll(GameObject, frozen=True, kw_only=True):
    """A stored roll, with the id `get_roll_id(actor)`. A game's subclass adds the data that decides the outcome."""

    def result(self) -> RollResult:
        """Return the widget that shows this roll."""
        raise NotImplementedError

    def fields(self) -> dict[str, Value]:
        """Return the values that `get roll FIELD` reads, by name."""
        raise NotImplementedError

    def secret_fields(self) -> tuple[str, ...]:
        """Return the names of the fields of a PC's roll that reveal an NPC's numbers.

        If there are any, players do not see what it was rolled against.
        """
        return ()


def get_roll_id(actor: Actor) -> str:
    """Return the entity id of the latest roll of `actor`."""
    return f":roll:{actor.id}"


def find_roll[R: Roll](play: Play, actor: Actor, kind: type[R]) -> R | None:
    """Return the latest roll of `actor` if it is an instance of `kind`, or else None."""
    roll = play.state.entities.get(get_roll_id(actor))
    return roll if isinstance(roll, kind) else None


def record_roll[R: Roll](play: Play, roll: R, rule: Rule) -> R:
    """Store the new or modified `roll` as the table's latest, emit it under `rule`, and return it."""
    actor = play.get_actor(roll.owner)
    play.put(roll)
    play.require_commit()
    if play.table.roller != actor.id:
        play.update(play.table, roller=actor.id)
    result = roll.result()
    public_result = None
    if actor.npc:
        public_result = RollResult(result.title, outcome=result.outcome, success=result.success)
    elif roll.secret_fields():
        public_result = replace(result, against="")
    play.emit_event(RollEvent(actor.id, actor.name, result, rule.id, not actor.seen, public_result))
    return roll
