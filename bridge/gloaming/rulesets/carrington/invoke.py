"""The commands that use an aspect: for a bonus, for a narrative effect, or as a Tag."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.carrington.aspects import AspectName, find_aspect
from gloaming.rulesets.carrington.boxes import BOX_RECOVERY_HINT
from gloaming.rulesets.carrington.concession import validate_in_scene
from gloaming.rulesets.carrington.roll import AbilityRoll, prompt_invokes, roll_bonus
from gloaming.rulesets.carrington.rules import (
    BOXES,
    FAILED_ROLL,
    FATE_DICE,
    INVOKE,
    NARRATIVE,
    NEVER_WASTED,
    ONCE_A_SCENE,
    OPEN_ROLL,
    TAG,
)
from gloaming.rulesets.carrington.sheet import Aspect, Carrington, Character
from gloaming.sdk import (
    Rule,
    Usage,
    Verb,
    Violation,
    Who,
    about,
    add_points,
    find_roll,
    record_roll,
    select_one_actor,
)


class Invoke(Verb, frozen=True, tag="invoke"):
    """Spend a box to add an aspect's bonus to the open roll. If that changes nothing, the box is kept."""

    usage = Usage("who aspect", "invoke edith proud", access="owner", onstage=True)

    who: Who
    aspect: AspectName
    narrative: Annotated[bool, about("Spend the box on an effect in the story, with no roll.")] = False

    def resolve(self, play: Carrington) -> None:
        """Validate the invoke, then apply it as a narrative effect or as a bonus on the open roll."""
        actor = select_one_actor(play, self.who)
        aspect = find_aspect(play, actor, self.aspect)
        validate_in_scene(play, actor)
        for violation in find_aspect_violations(actor, aspect):
            play.forbid(
                violation.rule, violation.message if play.reads(actor) else f"{actor.name} cannot invoke that now."
            )
        play.announce("Narrative effect" if self.narrative else "Invoke")
        if self.narrative:
            _use_aspect(play, actor, aspect, NARRATIVE)
        else:
            _add_bonus(play, actor, aspect)


class Tag(Verb, frozen=True, tag="tag"):
    """Point to an aspect, for free, so that the GM eases a task or asks for no roll."""

    usage = Usage("who aspect", "tag edith duelist", access="owner", onstage=True)

    who: Who
    aspect: AspectName
    conflict: Annotated[bool, about("In a conflict, where a Tag is refused.")] = False

    def resolve(self, play: Carrington) -> None:
        """Record the Tag in the journal. It changes no state, and is refused if `conflict` is set."""
        actor = select_one_actor(play, self.who)
        aspect = find_aspect(play, actor, self.aspect)
        validate_in_scene(play, actor)
        if self.conflict:
            play.forbid(TAG, "A Tag does nothing in a conflict. Roll, then invoke the aspect.")
        play.announce("Tag")
        play.remark(actor, f"tags {aspect.text}: the GM sets the difficulty by it, or waives the roll", TAG)
        play.require_commit()


def find_aspect_violations(actor: Character, aspect: Aspect) -> list[Violation]:
    """Return the violations if `aspect` was used in this scene, or if `actor` has no box to pay for it."""
    violations = []
    if aspect.used:
        violations.append(
            Violation(ONCE_A_SCENE, f"{actor.name} has used {aspect.text} in this scene. Invoke another aspect.")
        )
    if not actor.meters["boxes"].value:
        violations.append(Violation(BOXES, f"{actor.name} has 0 boxes and needs 1. {BOX_RECOVERY_HINT}"))
    return violations


def find_roll_violation(play: Carrington, actor: Character) -> Violation | None:
    """Return the violation if `actor` has no open roll that can take a bonus, and otherwise None."""
    roll = find_roll(play, actor, AbilityRoll)
    if roll is None:
        return Violation(OPEN_ROLL, f"{actor.name} has no open roll. Roll first, or invoke for a narrative effect.")
    if roll.failed:
        return Violation(FAILED_ROLL, f"A minor compel failed {actor.name}'s roll, so no invoke can help it.")
    tally = roll.compute_tally()
    if tally.is_closed or (tally.fate_faces and tally.has_bonus and play.house.bonus == 1):
        return Violation(FATE_DICE, f"{actor.name}'s roll has a bonus already, and on 4dF a +1 combines with no other.")
    return None


def _add_bonus(play: Carrington, actor: Character, aspect: Aspect) -> None:
    """Add the bonus of `aspect` to the open roll of `actor`, and charge a box only if it changes the result.

    Raise CommandRefusedError if there is no roll that can take a bonus.
    """
    if violation := find_roll_violation(play, actor):
        raise violation.rule.broken(violation.message)
    roll = find_roll(play, actor, AbilityRoll)
    assert roll
    bonus = roll_bonus(play, aspect.text)
    if roll.compute_tally().apply_invoke(bonus.points) == roll.compute_tally():
        play.remark(actor, f"keeps the box: +{bonus.points} from {aspect.text} changes nothing", NEVER_WASTED)
    else:
        roll = replace(roll, bonuses=(*roll.bonuses, bonus))
        _use_aspect(play, actor, aspect, INVOKE)
    record_roll(play, roll, INVOKE)
    prompt_invokes(play, actor, roll)


def _use_aspect(play: Carrington, actor: Character, aspect: Aspect, rule: Rule) -> None:
    """Mark `aspect` as used in this scene, and deduct one box from `actor` under `rule`."""
    play.remark(actor, f"invokes {aspect.text}", rule)
    play.update(
        actor, aspects=tuple(replace(other, used=True) if other == aspect else other for other in actor.aspects)
    )
    add_points(play, actor, "boxes", -1, rule)
    # The GM may force an invoke of a used aspect with 0 boxes, which changes no entity but must be committed.
    play.require_commit()
