"""Releasing what is held for a next roll, with a refund: on request, at a scene's end, or when an Aspect is gone."""

from msgspec.structs import replace

from gloaming.rulesets.daggerheart.aspects import has_aspect
from gloaming.rulesets.daggerheart.hold import Held, build_empty_held, get_held, store_held
from gloaming.rulesets.daggerheart.invoke import refund_bonus
from gloaming.rulesets.daggerheart.rules import HELD
from gloaming.rulesets.daggerheart.sheet import Daggerheart
from gloaming.sdk import Usage, Verb, Who, select_one_actor


class Release(Verb, frozen=True, tag="release"):
    """Give up what is held for the next roll, and get its cost back. Only the GM can release a GM invoke."""

    usage = Usage("who", "release ana", access="owner")

    who: Who

    def resolve(self, play: Daggerheart) -> None:
        """Refund and remove what the actor holds. A player cannot release the GM's invokes or what an NPC holds."""
        actor = select_one_actor(play, self.who)
        held, remaining = get_held(play, actor), build_empty_held(actor)
        if not play.principal.gm:
            remaining = held if actor.npc else replace(remaining, raises=held.raises)
        if remaining == held:
            return
        play.announce("Released")
        play.remark(actor, "gives up what was held", HELD)
        _reduce_held(play, held, remaining)


def release_all(play: Daggerheart) -> None:
    """Refund and remove what every actor holds."""
    for held in _list_owned_holds(play):
        actor = play.get_actor(held.owner)
        play.remark(actor, "what was held is released", HELD)
        _reduce_held(play, held, build_empty_held(actor))


def release_lapsed_invokes(play: Daggerheart) -> None:
    """Refund and remove each held invoke whose Aspect no longer exists."""
    for held in _list_owned_holds(play):
        lapsed = [bonus for bonus in (*held.bonuses, *held.raises) if not has_aspect(play, bonus.key)]
        for bonus in lapsed:
            label = bonus.build_modifier(can_read_secrets=False).source
            play.remark(play.get_actor(held.owner), f"the invoke of {label} is released", HELD)
        if lapsed:
            bonuses = tuple(bonus for bonus in held.bonuses if bonus not in lapsed)
            raises = tuple(bonus for bonus in held.raises if bonus not in lapsed)
            _reduce_held(play, held, replace(held, bonuses=bonuses, raises=raises))


def _list_owned_holds(play: Daggerheart) -> list[Held]:
    """Return each Held that belongs to an actor. One that was pasted into table.json has no owner."""
    return [held for held in play.list_objects(Held) if held.owner]


def _reduce_held(play: Daggerheart, held: Held, remaining: Held) -> None:
    """Replace `held` with `remaining`, and refund each invoke that `remaining` lacks."""
    for bonus in (*held.bonuses, *held.raises):
        if bonus not in (*remaining.bonuses, *remaining.raises):
            refund_bonus(play, play.get_actor(held.owner), bonus)
    store_held(play, remaining)
