"""Declarations made before the dice. `roll` applies them immediately; `hold` and `invoke` store them for later."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from gloaming.rulesets.daggerheart.aims import Create, Overturn, build_create_aim, build_overturn_aim
from gloaming.rulesets.daggerheart.aspects import AspectSelector, AspectText
from gloaming.rulesets.daggerheart.invoke import Bonus, emit_gm_invoke_target, invoke_aspect
from gloaming.rulesets.daggerheart.rules import CREATE, HELD, INVOKE
from gloaming.rulesets.daggerheart.sheet import Character, Daggerheart, find_character
from gloaming.sdk import (
    BoundedText,
    CommandRefusedError,
    Count,
    ErrorCode,
    GameObject,
    Selector,
    Usage,
    Verb,
    Who,
    about,
    form_field,
    limits,
    select_one_actor,
)

AspectTextList = Annotated[tuple[AspectText, ...], Meta(max_length=100)]
NewAspectText = Annotated[str, Meta(max_length=limits.NAME_LENGTH)]
Reason = Annotated[
    BoundedText,
    about("Why an identity matters now, or what else a condition does for the roll."),
    form_field("Why it matters", hint=""),
]


class Held(GameObject, frozen=True, kw_only=True, tag="held"):
    """The invokes, aim, Difficulty and target that are stored for a character's next roll."""

    bonuses: tuple[Bonus, ...] = ()
    #: The GM's invokes on a PC's Difficulty.
    raises: tuple[Bonus, ...] = ()
    aim: Create | Overturn | None = None
    vs: int | None = None
    #: The id of the target, or "".
    against: str = ""


def build_empty_held(actor: Character) -> Held:
    """Return a Held for `actor` that contains nothing."""
    return Held(id=f":held:{actor.id}", owner=actor.id)


def get_held(play: Daggerheart, actor: Character) -> Held:
    """Return the stored Held of `actor`, or an empty one."""
    return next(iter(play.list_objects(Held, actor.id)), build_empty_held(actor))


def store_held(play: Daggerheart, held: Held) -> None:
    """Store `held`, or delete it if it is empty."""
    if held == Held(id=held.id, owner=held.owner):
        play.drop(held)
    else:
        play.put(held)


def consume_held_items(play: Daggerheart, actor: Character, *, reaction: bool) -> Held:
    """Remove and return what `actor` holds. If `reaction`, an aim stays stored, with its target and Difficulty."""
    held = get_held(play, actor)
    if reaction and held.aim:
        store_held(play, replace(held, bonuses=(), raises=()))
        return replace(held, aim=None, vs=None, against="")
    play.drop(held)
    return held


class DeclarationArguments(Verb, frozen=True):
    """The arguments that `hold`, `roll` and `odds` share."""

    who: Who
    vs: Annotated[Count | None, about("The Difficulty.")] = None
    against: Annotated[
        Selector,
        about("The target. Its conditions count, and its Difficulty unless you give --vs."),
        form_field(folded=False),
    ] = ""
    invoke: Annotated[
        AspectTextList,
        about("An Aspect, for a free invoke or 1 Hope; an NPC's costs 1 Fear."),
        form_field(hint="Each costs a free invoke, or 1 Hope.", closed=True, folded=False),
    ] = ()
    reason: Reason = ""
    gm_invoke: Annotated[AspectTextList, about("An Aspect that raises the Difficulty, for 1 Fear.")] = ()
    create: Annotated[
        NewAspectText, about("Create an Advantage with these words."), form_field("New Aspect", hint="")
    ] = ""
    on: Annotated[Selector, about("With --create: the character that it is about."), form_field("About")] = ""
    kind: Annotated[Literal["scene", "npc", "item"] | None, about("With --create: scene, or npc with --on.")] = None
    overturn: Annotated[BoundedText, about("The Aspect to Overturn."), form_field("Aspect to Overturn", hint="")] = ""
    into: Annotated[
        NewAspectText,
        about("With --overturn: the reversed Aspect, if the roll is a critical."),
        form_field("Reversed Aspect", hint="It applies on a critical."),
    ] = ""

    def apply_declaration(self, play: Daggerheart, actor: Character, held: Held) -> Held:
        """Pay for the invokes of `actor`, and return `held` with these arguments added. The result is not stored.

        Raises:
            CommandRefusedError: If the arguments conflict, an Aspect cannot be invoked, or a cost cannot be paid.
        """
        target = select_one_actor(play, self.against) if self.against else find_character(play, held.against)
        context_actors = list({character.id: character for character in (target, actor) if character}.values())
        aim = self._build_aim(play, actor, context_actors) or held.aim
        if aim and not play.principal.gm:
            held, target = self._enforce_npc_difficulty(play, held, aim, target)
        bonuses, raises, reason = [*held.bonuses], [*held.raises], self.reason.strip()
        for user_input in self.invoke:
            bonuses.append(
                invoke_aspect(
                    play,
                    actor,
                    user_input,
                    context_actors=context_actors,
                    prior_bonuses=bonuses + raises,
                    reason=reason,
                    by_gm=actor.npc,
                )
            )
        for user_input in self.gm_invoke:
            bonus = invoke_aspect(
                play,
                actor,
                user_input,
                context_actors=context_actors,
                prior_bonuses=bonuses + raises,
                reason=reason,
                by_gm=True,
            )
            (bonuses if actor.npc else raises).append(bonus)
        if self.gm_invoke or (actor.npc and self.invoke):
            emit_gm_invoke_target(play, actor, target)
        if reason:
            secret = actor.npc or any(
                bonus.secret for bonus in bonuses[len(held.bonuses) :] + raises[len(held.raises) :]
            )
            play.remark(actor, f"because: {reason}", INVOKE, secret=secret)
        vs = held.vs if self.vs is None else self.vs
        return replace(
            held, bonuses=tuple(bonuses), raises=tuple(raises), aim=aim, vs=vs, against=target.id if target else ""
        )

    def _enforce_npc_difficulty(
        self, play: Daggerheart, held: Held, aim: Create | Overturn, target: Character | None
    ) -> tuple[Held, Character | None]:
        """Return `held` and `target`, adjusted so that a player's `aim` uses the Difficulty of the NPC involved.

        Success adds or removes a card, so a player may not give `vs` if that NPC has a Difficulty.
        """
        candidates = (target, find_character(play, aim.get_owner_id(play)))
        npc = next(
            (
                candidate
                for candidate in candidates
                if candidate and candidate.difficulty is not None and play.can_see_actor(candidate)
            ),
            None,
        )
        if npc is None:
            return held, target
        if self.vs is not None:
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN, f"Against {npc.name}, the GM sets the Difficulty. Leave out --vs.", CREATE.id
            )
        # A Difficulty that was held for a different aim or target does not apply to this roll.
        if aim != held.aim or (target.id if target else "") != held.against:
            return replace(held, vs=None), npc
        return held, target

    def _build_aim(
        self, play: Daggerheart, actor: Character, context_actors: list[Character]
    ) -> Create | Overturn | None:
        """Return the aim of `actor` from `create` or `overturn`, or None. Refuse conflicting arguments."""
        if (self.on or self.kind) and not self.create:
            raise CommandRefusedError(
                ErrorCode.INVALID, "--on and --kind describe a new Aspect. Give its words with --create."
            )
        if self.into and not self.overturn:
            raise CommandRefusedError(
                ErrorCode.INVALID, "--into names the reverse of an Aspect. Say which with --overturn."
            )
        if self.create and self.overturn:
            raise CommandRefusedError(
                ErrorCode.INVALID, "One roll does one thing: give --create or --overturn, but not both."
            )
        if actor.npc and (self.create or self.overturn):
            raise CREATE.broken("Only a PC rolls for that. The GM uses `gloam aspect add` and `gloam aspect clear`.")
        if self.create:
            return build_create_aim(play, self.create, self.on, self.kind, context_actors)
        return build_overturn_aim(play, self.overturn, self.into, context_actors) if self.overturn else None


class Hold(DeclarationArguments, frozen=True, tag="hold"):
    """Pay now, and keep invokes, Create an Advantage or Overturn for the next roll, here or on Foundry's own sheet."""

    usage = Usage("who", 'hold ana --create "High Ground" --vs 12', access="owner", gm_fields="gm_invoke")

    def resolve(self, play: Daggerheart) -> None:
        """Pay for the declaration, store it for the actor's next roll, and emit what changed."""
        actor = select_one_actor(play, self.who)
        before = get_held(play, actor)
        play.announce("Held for the next roll")
        # An NPC's preparation reveals nobody until it rolls. A PC's is public, and so is the target that it names.
        with play.open_command(force=play.force, onstage=not actor.npc, given_dice=None):
            held = self.apply_declaration(play, actor, before)
        store_held(play, held)
        if held.bonuses != before.bonuses:
            play.emit_change(actor, "held", sum_held_bonuses(before), sum_held_bonuses(held), HELD)
        if held.aim and held.aim != before.aim:
            play.remark(actor, f"will try to {held.aim.format_title()}", HELD)
        if held.vs != before.vs:
            play.remark(actor, f"Difficulty {held.vs}", HELD)
        if held.against and held.against != before.against:
            play.remark(actor, f"against {play.get_actor(held.against).name}", HELD)


class Invoke(Verb, frozen=True, tag="invoke"):
    """Pay for an Aspect now, and hold its bonus for the next roll. Write free:WORD to use a free invoke or nothing."""

    usage = Usage("who aspect", "invoke ana fog", access="owner")

    who: Who
    aspect: AspectSelector
    reason: Reason = ""

    def resolve(self, play: Daggerheart) -> None:
        """Run `hold` with `aspect` as its only invoke."""
        Hold(self.who, invoke=(self.aspect,), reason=self.reason).resolve(play)


def sum_held_bonuses(held: Held) -> int:
    """Return the total that the invokes in `held` add to the roll."""
    return sum(bonus.amount for bonus in held.bonuses)
