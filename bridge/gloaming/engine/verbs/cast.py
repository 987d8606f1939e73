"""The verbs that add, rename, group and remove actors."""

from collections.abc import Iterator
from itertools import count
from typing import Annotated, Any, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from gloaming.engine import limits
from gloaming.engine.import_profile import ImportProfile
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, GameObject, Meter
from gloaming.engine.rulebook import CAST
from gloaming.engine.selectors import PREFIXES, RESERVED_WORDS, find_group, select, select_one_actor
from gloaming.engine.text.name_matching import normalize_name, sanitize_name
from gloaming.engine.values import MAX_LIST_LENGTH, Name, Selector, Who, about, format_list
from gloaming.engine.verb import Usage, Verb
from gloaming.errors import CommandRefusedError, ErrorCode


class New(Verb, frozen=True, tag="new"):
    """Add a character."""

    usage = Usage("name", "new Ana", section="Cast")
    #: How spreadsheets name these arguments.
    import_profile: ClassVar[ImportProfile] = ImportProfile()

    name: Annotated[Name, about("A name that is taken gets a number: Goblin 2.")]
    npc: Annotated[bool, about("The GM plays it. Players see none of its numbers.")] = False
    group: Annotated[tuple[Name, ...], MAX_LIST_LENGTH, about("A group to put it in.")] = ()
    like: Annotated[Selector, about("Start as a copy of this character.")] = ""
    count: Annotated[int, Meta(ge=1, le=limits.COPIES, description="How many to add.")] = 1

    def build(self, play: Any, blank: Any) -> Actor:
        """Return the actor to add: `blank` with the game's own arguments applied.

        `blank` has the id, the name, the groups and `npc`. The default returns it unchanged.
        """
        actor: Actor = blank
        return actor

    def resolve(self, play: Play) -> None:
        """Add `count` actors, built from the arguments or copied from `like`."""
        validate_actor_limit(play, self.count)
        original = self._select_original(play)
        groups = tuple(
            {
                normalize_name(name): name
                for name in (*(original.groups if original else ()), *map(parse_group_name, self.group))
            }.values()
        )
        npc = self.npc or bool(original and original.npc)
        play.announce("New in the cast")
        for _, name in zip(
            range(self.count), generate_unused_names(play, parse_actor_name(play, self.name)), strict=False
        ):
            identity: dict[str, Any] = {
                "id": play.generate_id(),
                "name": name,
                "npc": npc,
                "seen": not npc,
                "groups": groups,
            }
            actor = replace(original, **identity) if original else self.build(play, play.game.actor_type(**identity))
            add_actor(play, actor, original)

    def _select_original(self, play: Play) -> Actor | None:
        if not self.like:
            return None
        common_arguments = type(self)(self.name, self.npc, self.group, self.like, self.count)
        if self != common_arguments:
            raise CommandRefusedError(
                ErrorCode.INVALID, "--like copies the whole sheet. Make the copy first, then change it with `set`."
            )
        actor: Actor = select_one_actor(play, self.like)
        return actor


class Rename(Verb, frozen=True, tag="rename"):
    """Change a character's name."""

    usage = Usage("who name", 'rename ana "Ana Reyes"', section="Cast")

    who: Who
    name: Annotated[Name, about("The new name.")]

    def resolve(self, play: Play) -> None:
        """Rename the selected actor."""
        play.announce("Renamed")
        rename_actor(play, select_one_actor(play, self.who), self.name)


class Remove(Verb, frozen=True, tag="remove"):
    """Take characters out of the campaign. `undo` brings them back."""

    usage = Usage("who", "remove bo", section="Cast")

    who: Who

    def resolve(self, play: Play) -> None:
        """Notify the game, and delete each selected actor with its game objects."""
        play.announce("Removed")
        for actor in select(play, self.who):
            play.game.removing(play, actor)
            for game_object in play.list_objects(GameObject, actor.id):
                play.drop(game_object)
            play.drop(actor)
            play.remark(actor, "leaves the campaign", CAST)


class Regroup(Verb, frozen=True, tag="group"):
    """Put characters in a group, which `group:NAME` then selects."""

    usage = Usage("who name", "group ana,bo mill", section="Cast")

    who: Who
    name: Annotated[Name, about("The group.")]
    remove: Annotated[bool, about("Take them out of it.")] = False

    def resolve(self, play: Play) -> None:
        """Add the selected actors to the group, or remove them from it."""
        name = parse_group_name(self.name)
        if self.remove and play.principal.secrets:
            name = find_group(play, name)
        play.announce("Groups")
        for actor in select(play, self.who):
            other_groups = tuple(group for group in actor.groups if normalize_name(group) != normalize_name(name))
            if (other_groups != actor.groups) == self.remove:
                play.update(actor, groups=other_groups if self.remove else (*other_groups, name))
                play.emit_change(
                    actor, "groups", ",".join(actor.groups), ",".join(play.get_actor(actor.id).groups), CAST
                )


def validate_actor_limit(play: Play, added_count: int) -> None:
    """Raise CommandRefusedError if `added_count` more actors would exceed `limits.ACTORS`."""
    if len(play.state.index.get("all", ())) + added_count > limits.ACTORS:
        raise CommandRefusedError(ErrorCode.LIMIT, f"A campaign holds at most {limits.ACTORS:,} characters.")


def add_actor(play: Play, actor: Actor, original: Actor | None) -> None:
    """Add the new `actor` to the campaign, and notify the game. `original` is the actor that it copies, if any."""
    actor = play.put(fill_custom_meters(play, actor))
    emit_actor_added(play, actor)
    play.game.created(play, actor, original)


def fill_custom_meters[A: Actor](play: Play, actor: A) -> A:
    """Return `actor` with each custom meter that it lacks, at its first value."""
    missing = {
        name: Meter(config.get_start(config.max), config.max)
        for name, config in play.settings.meters.items()
        if name not in actor.meters
    }
    return replace(actor, meters=actor.meters | missing) if missing else actor


def emit_actor_added(play: Play, actor: Actor) -> None:
    """Emit the message that `actor` has joined the campaign."""
    play.remark(actor, "joins as an NPC" if actor.npc else "joins the party", CAST)


def parse_actor_name(play: Play, user_input: str) -> str:
    """Return `user_input` as an actor's name. Raise CommandRefusedError if it is invalid or is selector syntax."""
    name = sanitize_name(user_input)
    normalized = name.casefold()
    if normalized in RESERVED_WORDS or ":" in name:
        prefixes = (*PREFIXES, *(f"{subject}:" for subject in play.game.subjects))
        if normalized in RESERVED_WORDS or normalized.startswith(prefixes):
            reserved = format_list([*RESERVED_WORDS, *prefixes], max_count=20)
            raise CommandRefusedError(
                ErrorCode.BAD_NAME, f"{name!r} cannot be a name, because selectors use these words: {reserved}"
            )
    return name


def parse_group_name(user_input: str) -> str:
    """Return `user_input` as a group's name. Raise CommandRefusedError if it is invalid or has a comma."""
    if "," in user_input:
        raise CommandRefusedError(
            ErrorCode.BAD_NAME, f"A group's name cannot contain a comma: {user_input!r}. Give each group by itself."
        )
    return sanitize_name(user_input, "A group's name")


def generate_unused_names(play: Play, name: str) -> Iterator[str]:
    """Yield `name` and its numbered variants (Goblin, Goblin 2, Goblin 3), skipping those in use."""
    for number in count(1):
        suffix = f" {number}" if number > 1 else ""
        candidate = name[: limits.NAME_LENGTH - len(suffix)].rstrip() + suffix
        if f"name:{normalize_name(candidate)}" not in play.state.index:
            yield candidate


def rename_actor(play: Play, actor: Actor, user_input: str) -> None:
    """Rename `actor` to `user_input`. Raise CommandRefusedError if the name is invalid or in use."""
    name = parse_actor_name(play, user_input)
    if play.state.index.get(f"name:{normalize_name(name)}", set()) - {actor.id}:
        raise CommandRefusedError(ErrorCode.BAD_NAME, f"Another character is called {name}. Choose another name.")
    play.change(actor, CAST, name=name)
