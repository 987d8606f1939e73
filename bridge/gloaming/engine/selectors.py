"""Selectors, which name the actors of a command: `ana,bo`, `party,not:cy`, `group:mill`, `has:wounded`, `selected`."""

from gloaming.engine import limits
from gloaming.engine.conditions import find_condition
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor
from gloaming.engine.rulebook import CAST, Rule
from gloaming.engine.text import name_matching
from gloaming.engine.values import format_list
from gloaming.errors import CommandRefusedError, ErrorCode

GROUP_SELECTORS = ("party", "npcs", "all")
RESERVED_WORDS = (*GROUP_SELECTORS, "selected", "table", "roll")
#: In the recorded inputs of an entry from format 1, where anyone could name a group, and only exactly.
EXACT_GROUPS_KEY = "exact groups"
#: In the commands of a trigger, it selects the actors that the trigger fired for.
EVENT_SELECTOR = "event:who"
PREFIXES = ("group:", "has:", "not:", "id:")
_DYNAMIC_SELECTORS = frozenset((*GROUP_SELECTORS, "selected", EVENT_SELECTOR))


class Selection[A: Actor](list[A]):
    """The actors that a selector matched."""

    #: False when the selector was one name.
    is_bulk = True

    def skip_actor(self, play: Play[A], actor: A, reason: str, rule: Rule) -> None:
        """Emit that `actor` is skipped for `reason`, a phrase that follows a name.

        Raises:
            CommandRefusedError: Under `rule`, if the selector was a single name.
        """
        if not self.is_bulk:
            raise rule.broken(f"{actor.name} {reason}.")
        play.remark(actor, f"skipped: {reason}", rule)


def format_id_selector(actor: Actor) -> str:
    """Return a selector for `actor` that stays valid after a rename, for buttons."""
    return f"id:{actor.id}"


def select[A: Actor](play: Play[A], selector: str) -> Selection[A]:
    """Return the actors that `selector` matches, in the order of its terms, and within a group in creation order.

    Raises:
        CommandRefusedError: If `selector` is malformed, or a name in it is unknown or ambiguous.
    """
    terms = _split_terms(play, selector)
    included: dict[str, A] = {}
    excluded: list[A] = []
    for term in dict.fromkeys(terms):
        if term.casefold().startswith("not:"):
            excluded += (
                _select_group(play, term[4:]) if _is_group_selector(term[4:]) else [_resolve_actor(play, term[4:])]
            )
        elif _is_group_selector(term):
            included |= {actor.id: actor for actor in _select_group(play, term)}
        else:
            actor = _resolve_actor(play, term)
            included[actor.id] = reveal_actor(play, actor) if play.onstage else actor
    if all(term.casefold().startswith("not:") for term in terms):
        raise CommandRefusedError(
            ErrorCode.SELECTOR, f"{selector!r} leaves some out of nobody. Write party,{selector} or all,{selector}."
        )
    for actor in excluded:
        included.pop(actor.id, None)
    selection = Selection(included.values())
    selection.is_bulk = len(terms) > 1 or _is_group_selector(terms[0])
    return selection


def select_one_actor[A: Actor](play: Play[A], selector: str) -> A:
    """Return the actor that `selector` matches. Raise CommandRefusedError unless there is exactly one."""
    actors = select(play, selector)
    if len(actors) != 1:
        names = format_list([actor.name for actor in actors]) or "nobody"
        raise CommandRefusedError(ErrorCode.SELECTOR, f"This takes one character, and {selector!r} selects {names}.")
    return reveal_actor(play, actors[0]) if play.onstage else actors[0]


def reveal_actor[A: Actor](play: Play[A], actor: A) -> A:
    """Make the name of `actor` visible to players, and return the updated actor."""
    if not actor.seen:
        actor = play.update(actor, seen=True)
        play.remark(actor, "appears", CAST, secret=False)
    return actor


def find_group(play: Play, user_input: str) -> str:
    """Return the name of the group that `user_input` matches, which may have lost all of its members.

    Raises:
        CommandRefusedError: If the principal may not read secrets, or unless exactly one group matches.
    """
    if play.input_provider.get_recorded_ids(EXACT_GROUPS_KEY) is not None:
        return user_input
    if not play.principal.secrets:
        advice = "Pair this browser, or name the characters." if play.principal.gm else "Name the characters instead."
        raise CommandRefusedError(ErrorCode.FORBIDDEN, f"Groups are the GM's secret. {advice}")
    if f"group:{name_matching.normalize_name(user_input)}" in play.state.index:
        return user_input
    groups = {f"group:{name_matching.normalize_name(group)}": group for group in play.table.get_former_groups()}
    for index_key, actor_ids in play.state.index.items():
        if index_key.startswith("group:"):
            for group in play.get_actor(min(actor_ids)).groups:
                groups[f"group:{name_matching.normalize_name(group)}"] = group
    names: list[str] = sorted(groups.values())
    return name_matching.match_name(user_input, names, "group")


def _split_terms(play: Play, selector: str) -> list[str]:
    """Split `selector` at commas, except those inside an actor's full name, such as "Bo, the Younger"."""
    parts = selector.split(",")
    if len(parts) > limits.LIST_LENGTH:
        raise CommandRefusedError(
            ErrorCode.LIMIT, f"A selector has at most {limits.LIST_LENGTH:,} terms. Use a group for more."
        )
    terms = []
    index = 0
    while index < len(parts):
        end = index + 1
        for stop in range(index + 2, len(parts) + 1):
            joined = ",".join(parts[index:stop])
            if len(joined) > limits.NAME_LENGTH + len("not:"):
                break
            if _find_by_exact_name(play, name_matching.normalize_name(joined).removeprefix("not:")):
                end = stop
        terms.append(",".join(parts[index:end]).strip())
        index = end
    if not all(terms):
        raise CommandRefusedError(ErrorCode.SELECTOR, f"{selector!r} has a blank where a name should be.")
    return terms


def _is_group_selector(term: str) -> bool:
    normalized = term.casefold()
    return normalized in _DYNAMIC_SELECTORS or normalized.startswith(("group:", "has:"))


def _select_group[A: Actor](play: Play[A], term: str) -> list[A]:
    kind, _, argument = name_matching.normalize_name(term).partition(":")
    if kind == "selected":
        return _select_tokens(play)
    if kind == "event":
        if play.event_actor_ids is None:
            raise CommandRefusedError(ErrorCode.SELECTOR, f"{EVENT_SELECTOR} works only in the commands of a trigger.")
        return [play.get_actor(actor_id) for actor_id in play.event_actor_ids if actor_id in play.state.entities]
    if kind == "has":
        return _select_holders(play, find_condition(play, argument).name)
    if kind == "group":
        index_key = f"group:{name_matching.normalize_name(find_group(play, term.partition(':')[2].strip()))}"
    else:
        index_key = kind
    actors = play.actors(index_key)
    if not play.principal.secrets:
        actors = [actor for actor in actors if play.can_see_actor(actor)]
    if kind == "group" and not actors:
        play.remark(None, f"Nobody is in the group {index_key.removeprefix('group:')!r}.", CAST, secret=True)
    return actors


def _select_holders[A: Actor](play: Play[A], condition_name: str) -> list[A]:
    """Return the actors that the principal can see to have the condition `condition_name`, in creation order."""
    index_keys = [f"has:{condition_name}", *([f"secret:{condition_name}"] if play.principal.secrets else [])]
    actor_ids = sorted({actor_id for index_key in index_keys for actor_id in play.state.index.get(index_key, ())})
    return list(filter(play.can_see_actor, map(play.get_actor, actor_ids)))


def _select_tokens[A: Actor](play: Play[A]) -> list[A]:
    actor_ids = play.input_provider.get_recorded_ids("selected")
    if actor_ids is None:
        raise CommandRefusedError(
            ErrorCode.SELECTOR, "`selected` means the GM's tokens in Foundry, and no Foundry tab is connected."
        )
    play.inputs.names["selected"] = actor_ids
    actors = [
        play.get_actor(actor_id)
        for actor_id in actor_ids
        if actor_id in play.state.entities and play.can_see_actor(play.get_actor(actor_id))
    ]
    return [reveal_actor(play, actor) for actor in actors] if play.onstage else actors


def _find_by_exact_name[A: Actor](play: Play[A], name: str) -> A | None:
    actors = [actor for actor in play.actors(f"name:{name_matching.normalize_name(name)}") if play.can_see_actor(actor)]
    # A campaign from format 1 can have two names that differ only in typographic variants.
    if len(actors) > 1:
        actors = name_matching.find_matches(name, actors, lambda actor: actor.name)
    return actors[0] if actors else None


def _resolve_actor[A: Actor](play: Play[A], user_input: str) -> A:
    if user_input.startswith("id:"):
        actor_id = user_input.removeprefix("id:")
        if actor_id in play.state.index.get("all", ()) and play.can_see_actor(actor := play.get_actor(actor_id)):
            return actor
        raise CommandRefusedError(ErrorCode.UNKNOWN, "That character is no longer in the campaign.")
    return play.resolve_reference(f"character:{user_input}", lambda: _find_by_name(play, user_input))


def _find_by_name[A: Actor](play: Play[A], user_input: str) -> A:
    normalized = name_matching.normalize_name(user_input)
    if actor := _find_by_exact_name(play, user_input):
        return actor
    candidates = filter(play.can_see_actor, map(play.get_actor, play.state.list_name_candidates(normalized)))
    matches = name_matching.find_matches(user_input, candidates, lambda actor: actor.name)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise name_matching.build_ambiguous_error(user_input, [actor.name for actor in matches])
    raise name_matching.build_unknown_error(
        user_input, "character", [actor.name for actor in play.actors() if play.can_see_actor(actor)]
    )
