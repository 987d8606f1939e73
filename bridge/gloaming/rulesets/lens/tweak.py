"""The `tweak` command, which changes a die after the roll, and its buttons."""

from typing import Annotated

from msgspec.structs import replace

from gloaming.rulesets.lens.payment import format_strain_warning, pay_cost
from gloaming.rulesets.lens.roll_result import Throw, Tweaked, TweakKind
from gloaming.rulesets.lens.rules import QUALITY, TWEAK, TWEAKING
from gloaming.rulesets.lens.sheet import QUALITIES, Character, Lens, format_actor_error
from gloaming.sdk import (
    Action,
    BoundedText,
    CommandRefusedError,
    ErrorCode,
    Positive,
    Signed,
    Usage,
    Verb,
    Who,
    about,
    button,
    find_roll,
    form_field,
    format_count,
    record_roll,
    select_one_actor,
)


class Tweak(Verb, frozen=True, tag="tweak"):
    """Change one die of a character's latest roll: add a modifier, or turn it to its top face for 1 Luck or Void."""

    usage = Usage("who die", "tweak mira 2 --luck", access="owner", gm_fields="tool", onstage=True)

    who: Who
    die: Annotated[Positive, about("Which die: 1, 2 or 3, as the roll shows them."), form_field(hint="", closed=True)]
    mod: Annotated[
        Signed | None,
        about("A Quality modifier to add. A roll's second --mod is the tool's."),
        form_field(folded=False),
    ] = None
    tool: Annotated[bool, about("This --mod is the tool's."), form_field("From a tool")] = False
    luck: Annotated[bool, about("The top face, for 1 Luck.")] = False
    void: Annotated[bool, about("The top face, for 1 Void as Bravery.")] = False
    roll: Annotated[BoundedText, about("For buttons: the key of the roll that is meant."), form_field(hidden=True)] = ""

    def resolve(self, play: Lens) -> None:
        """Apply the tweak to the actor's latest roll, charge for a top face, and prompt the remaining tweaks."""
        if (self.mod is not None) + self.luck + self.void != 1 or (self.tool and self.mod is None):
            raise CommandRefusedError(ErrorCode.INVALID, "Give one of --mod N, --mod N --tool, --luck or --void.")
        actor = select_one_actor(play, self.who)
        throw = self._get_tweakable_roll(play, actor)
        if self.mod is None:
            kind, tweak = self._build_top_face_tweak(play, actor, throw)
        else:
            kind, tweak = self._build_modifier_tweak(play, actor, throw, self.mod)
        if kind in throw.tweaks:
            raise TWEAK.broken(f"Die {throw.tweaks[kind].die} has had this roll's one {kind} tweak.")
        play.announce("Tweak")
        throw = record_roll(play, replace(throw, tweaks={**throw.tweaks, kind: tweak}), TWEAK)
        if self.mod is None:
            pay_cost(play, actor, "luck", 1, TWEAK, void=int(self.void))
        prompt_tweaks(play, throw)

    def _get_tweakable_roll(self, play: Lens, actor: Character) -> Throw:
        """Return the latest roll of `actor`.

        Raise CommandRefusedError if there is none, if `roll` is the key of an earlier one, or if `die` is out of range
        or already tweaked.
        """
        throw = find_roll(play, actor, Throw)
        if throw is None:
            raise TWEAKING.broken(f"{actor.name} has no roll to tweak in this scene. Use `roll` or `save` first.")
        if self.roll not in ("", throw.key):
            raise TWEAKING.broken(f"{actor.name} has rolled again since, and only the latest roll can be tweaked.")
        if self.die > len(throw.faces):
            die_count_text = format_count(len(throw.faces), "die", "dice")
            raise TWEAK.broken(
                format_actor_error(play, actor, f"rolled {die_count_text}, so there is no die {self.die}.")
            )
        if self.die not in throw.list_untweaked_dice():
            raise TWEAK.broken(f"Die {self.die} has been tweaked already. Choose another.")
        return throw

    def _build_top_face_tweak(self, play: Lens, actor: Character, throw: Throw) -> tuple[TweakKind, Tweaked]:
        """Return the kind and the tweak that set `die` of `throw` to its top face.

        Raise CommandRefusedError if the die already shows that face.
        """
        top_face = throw.sides[self.die - 1]
        if throw.faces[self.die - 1] == top_face:
            raise TWEAK.broken(
                format_actor_error(play, actor, f"already has {top_face}, the top face, on die {self.die}.")
            )
        return "top face", Tweaked(self.die, top_face, "Void" if self.void else "Luck")

    def _build_modifier_tweak(
        self, play: Lens, actor: Character, throw: Throw, modifier: int
    ) -> tuple[TweakKind, Tweaked]:
        """Return the kind and the tweak that add `modifier` to `die` of `throw`.

        Raise CommandRefusedError if `modifier` is out of range, or if a player adds a tool's modifier or one above the
        highest Quality that `actor` has in the roll's pool.
        """
        kind: TweakKind = "tool" if self.tool or "Quality" in throw.tweaks else "Quality"
        if not play.principal.gm:
            if kind == "tool":
                raise TWEAKING.broken("This roll has had its Quality modifier, and a tool's is the GM's to give.")
            if modifier > (max_quality := max(actor.get_quality(throw.pool, quality) for quality in QUALITIES)):
                reason = (
                    f"has no {throw.pool.capitalize()} Quality above {max_quality:+}. The GM may give more, or set one."
                )
                raise TWEAKING.broken(format_actor_error(play, actor, reason))
        if not -2 <= modifier <= 5:
            play.forbid(QUALITY, f"A modifier is from -2 to +5, not {modifier:+}.")
        return kind, Tweaked(self.die, throw.faces[self.die - 1] + modifier, f"{kind} {modifier:+}")


def build_tweak_buttons(play: Lens, throw: Throw) -> list[Action]:
    """Return a button for each tweak that could still improve the outcome of `throw`."""
    actor = play.get_actor(throw.owner)
    failed_dice = [die for die in throw.list_untweaked_dice() if throw.faces[die - 1] < throw.target]
    buttons = []
    if failed_dice and not throw.tweaks.keys() >= {"Quality", "tool"}:
        choices = {"die": tuple(map(str, failed_dice))}
        label = f"{actor.name}: add a modifier"
        buttons.append(button(actor, label, "tweak", ask="die mod tool", choices=choices, roll=throw.key))
    raisable_dice = [die for die in failed_dice if throw.sides[die - 1] >= throw.target]
    if raisable_dice and "top face" not in throw.tweaks:
        # Choose the lowest face, because a modifier may still raise a die that is closer to the target.
        die = min(raisable_dice, key=lambda die: throw.faces[die - 1])
        label = f"{actor.name}: die {die} to {throw.sides[die - 1]} for 1"
        warning = format_strain_warning(play, actor, {"luck": 1})
        luck_label = f"{label} Luck ({warning})" if warning else f"{label} Luck"
        buttons.append(button(actor, luck_label, "tweak", die=die, luck=True, roll=throw.key))
        if actor.void > actor.trauma:
            buttons.append(button(actor, f"{label} Void", "tweak", die=die, void=True, roll=throw.key))
    return buttons


def prompt_tweaks(play: Lens, throw: Throw) -> None:
    """Emit a prompt for each tweak that could still improve the outcome of `throw`."""
    for action in build_tweak_buttons(play, throw):
        play.emit_prompt(action)
