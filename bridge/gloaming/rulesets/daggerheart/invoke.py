"""Invoking: a PC pays with a free invoke or Hope, and the GM with Fear."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from gloaming.rulesets.daggerheart.aspects import REDACTED_ASPECT, Aspect, find_live_aspect
from gloaming.rulesets.daggerheart.cards import AspectCard, add_free_invokes
from gloaming.rulesets.daggerheart.pools import gain_fear, gain_hope, pay_fear
from gloaming.rulesets.daggerheart.rules import GM_INVOKE, HELD, IDENTITY, INVOKE, INVOKE_ORDER, MOTIVES
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart
from gloaming.sdk import CommandRefusedError, ErrorCode, MessageEvent, Modifier, find_matches, pay

#: Restricts an invoke to a free one, so that the loser of a race for the last free invoke pays nothing.
FREE_PREFIX = "free:"

type Payment = Literal["free", "hope", "fear"]


class Bonus(Struct, frozen=True, forbid_unknown_fields=True):
    """An invoke that has been paid for."""

    key: str
    label: str
    amount: int
    paid: Payment
    #: Whether `label` and `amount` come from an NPC's sheet.
    secret: bool = False
    reasoned: bool = False

    def build_modifier(self, *, can_read_secrets: bool) -> Modifier:
        """Return this bonus as a Modifier. A secret label is redacted unless `can_read_secrets`."""
        return Modifier(self.label if can_read_secrets or not self.secret else REDACTED_ASPECT, self.amount)


def invoke_aspect(
    play: Daggerheart,
    actor: Character,
    user_input: str,
    *,
    context_actors: Iterable[Character],
    prior_bonuses: Iterable[Bonus],
    reason: str,
    by_gm: bool,
) -> Bonus:
    """Pay to invoke the Aspect that `user_input` names on the next roll of `actor`, and return its bonus.

    Matches on `context_actors` take priority, and `prior_bonuses` are already on the roll. If `by_gm`, the cost is 1
    Fear. Otherwise it is a free invoke if the card has one, or else 1 Hope.

    Raises:
        CommandRefusedError: If the Aspect is not live, is already invoked, is an identity and `reason` is empty, or
            cannot be paid for.
    """
    aspect = find_live_aspect(play, user_input.removeprefix(FREE_PREFIX).strip(), *context_actors)
    label = _get_label(aspect, user_input)
    if any(bonus.key == aspect.key for bonus in prior_bonuses):
        play.forbid(INVOKE_ORDER, f"{aspect.text} is already invoked on this roll, and each Aspect counts once.")
    if aspect.kind == "identity" and not reason:
        play.forbid(IDENTITY, f"{label} is an identity. Say with --reason why it matters at this moment.")
    paid: Payment
    if by_gm:
        paid = "fear"
        pay_fear(play, 1, GM_INVOKE)
    elif aspect.card and aspect.card.free:
        paid = "free"
        add_free_invokes(play, aspect.card, -1, INVOKE_ORDER)
    elif user_input.startswith(FREE_PREFIX):
        raise CommandRefusedError(
            ErrorCode.NO_FREE_INVOKE, f"{label} has no free invoke left. Invoking it costs 1 Hope.", INVOKE.id
        )
    else:
        paid = "hope"
        pay(play, actor, "hope", 1, INVOKE, f"That is for {label}: invokes are paid for before the dice.")
    # Fear buys an Experience's own bonus only from an adversary.
    experience_bonus = None if by_gm and aspect.owner and not aspect.owner.npc else aspect.bonus
    bonus = Bonus(aspect.key, label, experience_bonus or play.house.invoke_bonus, paid, aspect.secret, bool(reason))
    _emit_invoke(play, actor, bonus)
    return bonus


def refund_bonus(play: Daggerheart, actor: Character, bonus: Bonus) -> None:
    """Return the cost of `bonus` to its source: the Hope of `actor`, the GM's Fear, or the card if it still exists."""
    if bonus.paid == "hope":
        gain_hope(play, actor, 1, HELD)
    elif bonus.paid == "fear":
        gain_fear(play, 1, HELD)
    elif isinstance(card := play.state.entities.get(bonus.key), AspectCard):
        add_free_invokes(play, card, 1, HELD)


def emit_gm_invoke_target(play: Daggerheart, roller: Character, target: Character | None) -> None:
    """Emit whom the GM's invokes on the roll of `roller` are against: a PC `roller`, or else `target`, if any.

    The message is secret if it names an unrevealed character.
    """
    if not roller.npc:
        text, named_actors = f"It is against {roller.name}.", [roller]
    elif target:
        text, named_actors = f"It is for {roller.name}, against {target.name}.", [roller, target]
    else:
        text, named_actors = f"It is for {roller.name}.", [roller]
    is_secret = not all(play.get_actor(actor.id).seen for actor in named_actors)
    play.emit_event(MessageEvent("", "", text, GM_INVOKE.id, is_secret, detail=True))


def _get_label(aspect: Aspect, user_input: str) -> str:
    """Return the text of `aspect`, or for Motives and Impulses the comma-separated part matching `user_input`."""
    parts = find_matches(user_input, aspect.text.split(",")) if aspect.kind in ("Motives", "Impulses") else []
    return parts[0].strip() if parts else aspect.text


def _emit_invoke(play: Daggerheart, actor: Character, bonus: Bonus) -> None:
    """Emit the public message for `bonus` on the roll of `actor`, and a GM-only one if its label is secret."""
    public_label = bonus.build_modifier(can_read_secrets=False).source
    if bonus.paid == "fear":
        play.remark(None, f"The GM invokes {public_label} for 1 Fear.", GM_INVOKE)
    else:
        play.remark(actor, f"invokes {public_label} for {'free' if bonus.paid == 'free' else '1 Hope'}", INVOKE)
    if bonus.secret:
        play.remark(None, f"Players are not told that it is “{bonus.label}”.", MOTIVES, secret=True)
