"""The unit of work of one command: its reads, writes, events and recorded inputs.

Write through the methods of `Play`. Only `value` and `widgets`, the result of a query, are assigned directly.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.base_game import BaseGame
from gloaming.engine.dice import Die, GivenDice, Sides
from gloaming.engine.events import ActionPromptEvent, ChangeEvent, Event, HeadlineEvent, MessageEvent
from gloaming.engine.execution.inputs import InputProvider, Inputs, Principal
from gloaming.engine.rows import Actor, Entity, GameObject, TableState
from gloaming.engine.rulebook import Rule
from gloaming.engine.settings import House, Settings
from gloaming.engine.state import State
from gloaming.engine.text.name_matching import normalize_name
from gloaming.engine.triggers.state import TriggerState
from gloaming.engine.values import Value
from gloaming.engine.widgets import Action, Widget
from gloaming.errors import CommandRefusedError, ErrorCode


class Play[A: Actor = Any, H: House = Any, T: TableState = Any]:
    """A transaction on `state`, run for `principal`, with time, dice and ids from `input_provider`.

    Writes reach the state at once, and an undo log keeps the previous entities until `roll_back` or `mark_committed`.
    The type parameters are the game's actor, house rules and table state. In the firing of a trigger,
    `event_actor_ids` are the actors that `event:who` selects. Otherwise it is None.
    """

    def __init__(
        self,
        game: BaseGame[A, H, T, Play[A, H, T]],
        state: State,
        principal: Principal,
        input_provider: InputProvider,
        event_actor_ids: tuple[str, ...] | None = None,
    ) -> None:
        self.game = game
        self.state = state
        self.principal = principal
        self._input_provider = input_provider
        self.event_actor_ids = event_actor_ids
        self.triggers = TriggerState()
        #: The inputs consumed so far, which the journal stores for replay.
        self.inputs = Inputs(input_provider.at)
        self.events: list[Event] = []
        #: A query's result: `widgets` for display, and `value` for `--json`.
        self.widgets: list[Widget] = []
        self.value: Any = None
        self._removed_at: int | None = None
        #: The previous value of each written entity, or None if it did not exist.
        self._undo_log: dict[str, Entity | None] = {}
        self._is_commit_required = False
        self._random_outcome_count = 0
        # The options of the current command. A script runs many commands in one Play.
        self._force = False
        self._onstage = False
        self._given_dice: GivenDice | None = None
        self._headline_index = 0

    # Reads

    @property
    def table(self) -> T:
        """The campaign-wide state."""
        return self.state.entities[TableState.id]  # type: ignore[return-value]

    @property
    def settings(self) -> Settings[H]:
        """The settings from gloam.toml."""
        return self.state.entities[Settings.id]  # type: ignore[return-value]

    @property
    def house(self) -> H:
        """The house rules."""
        return self.settings.house

    @property
    def now(self) -> int:
        """The game time, in seconds."""
        return self.table.now

    @property
    def is_firing(self) -> bool:
        """True if this transaction is the firing of a trigger."""
        return self.event_actor_ids is not None

    def get_actor(self, actor_id: str) -> A:
        """Return the current version of the actor `actor_id`. Raise KeyError if it does not exist."""
        return self.state.entities[actor_id]  # type: ignore[return-value]

    def reload_actors(self, actors: Iterable[A]) -> list[A]:
        """Return the current version of each of `actors` that still exists."""
        return cast("list[A]", [current for actor in actors if (current := self.state.entities.get(actor.id))])

    def actors(self, tag: str = "all") -> list[A]:
        """Return the actors under the index key `tag`, such as `party` or `has:wounded`, hidden ones included."""
        entities = self.state.entities
        return cast("list[A]", [entities[actor_id] for actor_id in self.state.list_ids(tag)])

    def list_objects[P: GameObject](self, kind: type[P], owner: str | None = None) -> list[P]:
        """Return the game objects of class `kind`, oldest first. `owner` filters by actor id, and "" means unowned."""
        object_ids = self.state.list_ids(f"kind:{kind.__name__}" if owner is None else f"owner:{owner}")
        return [entity for object_id in object_ids if isinstance(entity := self.state.entities[object_id], kind)]

    def can_see_actor(self, actor: Actor) -> bool:
        """Return True if `actor` has been revealed, or if the principal may read secrets."""
        return actor.seen or self.principal.secrets

    def reads(self, actor: Actor) -> bool:
        """Return True if the principal may read the numbers of `actor`. Those of an NPC are secret."""
        return not actor.npc or self.principal.secrets

    def create_view(self, principal: Principal) -> Play[A, H, T]:
        """Return a Play on the same state, for building what `principal` may see."""
        return Play(self.game, self.state, principal, self._input_provider, self.event_actor_ids)

    # Writes

    def put[R: Entity](self, entity: R) -> R:
        """Insert or replace `entity` without an event, and return it."""
        old = self.state.put_entity(entity.id, entity)
        self._undo_log.setdefault(entity.id, old)
        self.triggers.old_entities.setdefault(entity.id, old)
        if isinstance(old, Actor) and old.groups and old.groups is not cast("Actor", entity).groups:
            self._record_former_groups(old)
        return entity

    def put_entities(self, entities: Mapping[str, Entity | None]) -> None:
        """Store each of `entities` under its id, without events. None deletes the entity."""
        for entity_id, entity in entities.items():
            self._undo_log.setdefault(entity_id, self.state.put_entity(entity_id, entity))

    def drop(self, entity: Entity) -> None:
        """Delete `entity` without an event."""
        if isinstance(entity, Actor) and entity.timers:
            self._removed_at = self.now
        old = self.state.put_entity(entity.id, None)
        self._undo_log.setdefault(entity.id, old)
        if isinstance(old, Actor):
            self._record_former_groups(old)

    def _record_former_groups(self, old_actor: Actor) -> None:
        """Add each group of `old_actor` that is now empty to the table, so that a selector can still name it."""
        for group in old_actor.groups:
            former_groups = self.table.get_former_groups()
            if f"group:{normalize_name(group)}" not in self.state.index and group not in former_groups:
                self.update(self.table, former_groups=(*former_groups, group)[-limits.LIST_LENGTH :])

    def update[R: Entity](self, entity: R, /, **fields: Any) -> R:
        """Set `fields` on the stored version of `entity`, which may be stale. Emit no event, and return the result."""
        return self.put(replace(cast("R", self.state.entities[entity.id]), **fields))

    def change[R: Actor | TableState](self, entity: R, rule: Rule, /, **fields: Value) -> R:
        """Set user-visible `fields` of `entity`, emit an event under `rule` for each change, and return the result."""
        entity = cast("R", self.state.entities[entity.id])
        fields = {field: value for field, value in fields.items() if getattr(entity, field) != value}
        for field, value in fields.items():
            subject = entity if isinstance(entity, Actor) else None
            self.emit_change(subject, field.replace("_", "-"), getattr(entity, field), value, rule)
        return self.put(replace(entity, **fields)) if fields else entity

    # Transaction control

    @property
    def original_entities(self) -> Mapping[str, Entity | None]:
        """The previous value of each written entity by id, changed or not. None means that it did not exist."""
        return self._undo_log

    @property
    def is_commit_required(self) -> bool:
        """True if `require_commit` was called."""
        return self._is_commit_required

    @property
    def removed_at(self) -> int | None:
        """The game time at which an actor with a running timer was removed, or None."""
        return self._removed_at

    def get_changes(self) -> tuple[dict[str, Entity | None], dict[str, Entity | None]]:
        """Return the old and the new values of the entities that differ, by id. None means absent."""
        entities = self.state.entities
        old = {entity_id: entity for entity_id, entity in self._undo_log.items() if entities.get(entity_id) != entity}
        return old, {entity_id: entities.get(entity_id) for entity_id in old}

    def require_commit(self) -> None:
        """Request a journal entry for this command even if it changes no entity."""
        self._is_commit_required = True

    def mark_committed(self) -> None:
        """Make the writes so far permanent: a later `roll_back` keeps them."""
        self._undo_log = {}

    def roll_back(self) -> None:
        """Revert the uncommitted writes, or inside a savepoint those since it was opened. Events are kept."""
        self.state.restore_entities(self._undo_log)
        self._undo_log = {}

    def merge_changes(self, nested: Play) -> None:
        """Take over the writes of `nested`, a later Play on the same state, so that `roll_back` reverts them too."""
        for entity_id, entity in nested._undo_log.items():
            self._undo_log.setdefault(entity_id, entity)
        if nested._removed_at is not None and nested.is_firing:
            self._removed_at = nested._removed_at

    @contextmanager
    def open_savepoint(self) -> Iterator[None]:
        """Run the block as a nested transaction. If it raises, its writes and its events are reverted.

        Inside the block, `original_entities`, `get_changes` and `roll_back` cover only the block's writes.
        """
        outer_log, self._undo_log = self._undo_log, {}
        event_count, is_commit_required = len(self.events), self._is_commit_required
        trigger_savepoint = self.triggers.create_savepoint()
        try:
            yield
        except BaseException:
            self.roll_back()
            self.triggers.restore_savepoint(trigger_savepoint)
            del self.events[event_count:]
            self._is_commit_required = is_commit_required
            raise
        finally:
            # Merged in place: copying `outer_log` for each imported actor would take quadratic time.
            for entity_id, entity in self._undo_log.items():
                outer_log.setdefault(entity_id, entity)
            self._undo_log = outer_log

    @contextmanager
    def discard_changes(self) -> Iterator[None]:
        """Run the block as a nested transaction whose writes and events are always reverted."""
        outer = self._undo_log, self.events, self._is_commit_required
        self._undo_log, self.events = {}, []
        trigger_savepoint = self.triggers.create_savepoint()
        self.triggers.old_entities = {}
        try:
            yield
        finally:
            self.roll_back()
            self.triggers.restore_savepoint(trigger_savepoint)
            self._undo_log, self.events, self._is_commit_required = outer

    @contextmanager
    def substitute_entities(self, entities: Mapping[str, Entity | None]) -> Iterator[None]:
        """Put `entities` in the state until the block ends, bypassing the undo log. None hides the entity."""
        replaced = {entity_id: self.state.put_entity(entity_id, entity) for entity_id, entity in entities.items()}
        try:
            yield
        finally:
            self.state.restore_entities(replaced)

    # Command options

    @property
    def input_provider(self) -> InputProvider:
        """The current supplier of time, dice and ids."""
        return self._input_provider

    @property
    def force(self) -> bool:
        """True if the current command was sent with `--force`."""
        return self._force

    @property
    def onstage(self) -> bool:
        """True if selecting an NPC in the current command reveals it to players."""
        return self._onstage

    @property
    def has_given_dice(self) -> bool:
        """True if the current command was sent with `--dice`."""
        return self._given_dice is not None

    @contextmanager
    def open_command(self, *, force: bool, onstage: bool, given_dice: GivenDice | None) -> Iterator[None]:
        """Run the block as one command, whose headline follows all earlier events.

        Args:
            force: Whether `forbid` logs a violation instead of raising.
            onstage: Whether selecting an NPC reveals it to players.
            given_dice: The faces that `roll` returns, or None to roll.
        """
        outer = self._force, self._onstage, self._given_dice, self._headline_index
        self._force, self._onstage, self._given_dice, self._headline_index = (
            force,
            onstage,
            given_dice,
            len(self.events),
        )
        try:
            yield
        finally:
            self._force, self._onstage, self._given_dice, self._headline_index = outer

    @contextmanager
    def open_subcommand(self, *, force: bool = False, input_provider: InputProvider | None = None) -> Iterator[None]:
        """Run the block as a command that inherits the current options. Its headline follows all earlier events.

        Args:
            force: Enables `--force` in the block. False keeps the current setting.
            input_provider: Replaces the current provider in the block, unless it is None.
        """
        outer_provider, self._input_provider = self._input_provider, input_provider or self._input_provider
        try:
            with self.open_command(force=force or self._force, onstage=self._onstage, given_dice=self._given_dice):
                yield
        finally:
            self._input_provider = outer_provider

    # Events. By default, an event about an NPC is secret.

    def emit_event(self, event: Event) -> None:
        """Append `event`."""
        self.events.append(event)

    def emit_events(self, events: Iterable[Event]) -> None:
        """Append each of `events`."""
        self.events.extend(events)

    def take_events(self) -> list[Event]:
        """Remove all events, and return them."""
        events, self.events = self.events, []
        return events

    @contextmanager
    def capture_events(self) -> Iterator[list[Event]]:
        """Divert the block's events to the yielded list. The caller passes those that it keeps to `emit_events`."""
        outer = self.events, self._headline_index
        self.events, self._headline_index = [], 0
        try:
            yield self.events
        finally:
            self.events, self._headline_index = outer

    def announce(self, text: str, *, secret: bool = False) -> None:
        """Emit `text` as the command's headline. Unless it is `secret`, it must contain no name and no NPC's number."""
        self.events.insert(self._headline_index, HeadlineEvent(text, secret))

    def emit_change(self, actor: Actor | None, field: str, before: Value, after: Value, rule: Rule) -> None:
        """Emit that `rule` changed `field` of `actor`, or of the table if it is None, from `before` to `after`."""
        if actor is None:
            self.events.append(ChangeEvent("", "", field, before, after, rule.id))
        else:
            self.events.append(ChangeEvent(actor.id, actor.name, field, before, after, rule.id, actor.npc))

    def remark(self, actor: Actor | None, text: str, rule: Rule, *, secret: bool | None = None) -> None:
        """Emit `text` under `rule`: a phrase on the line of `actor`, or if it is None a sentence after the headline.

        `secret` defaults to whether `actor` is an NPC. A message about an unrevealed actor is always secret.
        """
        if actor is None:
            self.events.append(MessageEvent("", "", text, rule.id, bool(secret)))
        else:
            is_secret = not actor.seen or (actor.npc if secret is None else secret)
            self.events.append(MessageEvent(actor.id, actor.name, text, rule.id, is_secret))

    def emit_prompt(self, action: Action, *, secret: bool = False) -> None:
        """Emit a button for the follow-up `action`. Players do not get it if it is `secret` or acts for an NPC."""
        self.events.append(
            ActionPromptEvent(action, secret or (bool(action.actor) and self.get_actor(action.actor).npc))
        )

    def forbid(self, rule: Rule, message: str) -> None:
        """Raise CommandRefusedError with `message`, or under `--force` log that `rule` was overridden and return."""
        if not self._force:
            raise rule.broken(message)
        self.remark(None, f"Forced past the rule {rule.id}.", rule, secret=True)

    # Recorded inputs

    def roll(self, sides: Sides, label: str = "", sign: int = 1) -> Die:
        """Roll and record a die of `sides`, and return it with `label` and `sign`.

        Raises:
            CommandRefusedError: If the command has already rolled `limits.DICE` dice.
        """
        if len(self.inputs.dice) >= limits.DICE:
            raise CommandRefusedError(ErrorCode.LIMIT, f"One command may roll at most {limits.DICE:,} dice.")
        face = self._input_provider.roll_face(sides, self._given_dice.take_face(sides) if self._given_dice else None)
        self.inputs.dice.append((sides, face))
        return Die(sides, face, label, sign)

    @property
    def random_outcome_count(self) -> int:
        """The number of calls of `record_random_outcome`."""
        return self._random_outcome_count

    def record_random_outcome(self) -> None:
        """Record that other dice could have given another state, so that the clock does not skip days like this one."""
        self._random_outcome_count += 1

    def generate_id(self) -> str:
        """Return a new entity id, and record it."""
        self.inputs.ids.append(self._input_provider.generate_id())
        return self.inputs.ids[-1]

    def resolve_reference[R: Actor | GameObject](self, key: str, look_up: Callable[[], R]) -> R:
        """Return the entity that `look_up` finds, and record its id under `key`. A replay uses the recorded id.

        Raises:
            CommandRefusedError: If the recorded entity no longer exists.
        """
        resolved_ids = self.inputs.names.setdefault(key, [])
        recorded_ids = self._input_provider.get_recorded_ids(key)
        if recorded_ids is None or len(resolved_ids) >= len(recorded_ids):
            entity = look_up()
        elif (entity := cast("R", self.state.entities.get(recorded_ids[len(resolved_ids)]))) is None:
            raise CommandRefusedError(ErrorCode.GONE, f"The {key.partition(':')[0]} that it named is no longer there.")
        resolved_ids.append(entity.id)
        return entity
