"""The commands that roll Challenges and Saves."""

from typing import Annotated

from gloaming.rulesets.lens.attempt import Attempt, Boost, Target, parse_target, plan_attempt
from gloaming.rulesets.lens.harm import PoolName
from gloaming.rulesets.lens.payment import LuckShare, VoidShare, pay_cost
from gloaming.rulesets.lens.roll_result import Throw
from gloaming.rulesets.lens.rules import BOOST, CHALLENGE, KARMA_COUNT, LUCK_SPLIT, SAVE
from gloaming.rulesets.lens.sheet import Character, Lens, Talent, Training
from gloaming.rulesets.lens.tweak import prompt_tweaks
from gloaming.sdk import Name, Usage, Verb, Who, about, form_field, get_roll_id, record_roll, select


class RollArguments(Verb, frozen=True):
    """The arguments that `roll` and `odds` share."""

    who: Who
    pool: Annotated[
        Name, about("An ability on the sheet, or body, mind, spirit or luck."), form_field(hint="", closed=True)
    ]
    vs: Target
    boost: Boost = 0
    luck: LuckShare = 0
    void: VoidShare = 0
    talent: Annotated[Talent | None, about("The talent die, in place of the ability's or d8.")] = None
    training: Annotated[Training | None, about("The training, in place of the ability's or unskilled.")] = None
    save: Annotated[bool, about("A Save, not a Challenge.")] = False

    def build_attempt(self, play: Lens, actor: Character) -> Attempt:
        """Return the attempt that these arguments describe for `actor`. Raise CommandRefusedError if it is invalid."""
        if (self.luck or self.void) and not self.boost:
            raise LUCK_SPLIT.broken("--luck and --void say what pays for a Boost. Give --boost too, or `tweak` after.")
        return plan_attempt(
            play, actor, self.pool, self.boost, save=self.save, talent=self.talent, training=self.training
        )


class RollChallenge(RollArguments, frozen=True, tag="roll"):
    """Roll a Challenge: a talent die, and two training dice if trained. With --dice, the talent die comes first."""

    usage = Usage(
        "who pool",
        "roll mira body --vs 4 --training novice --boost 1",
        access="owner",
        gm_fields="talent training",
        onstage=True,
    )

    def resolve(self, play: Lens) -> None:
        """Roll for each selected actor, clear its Karma, charge its Boost, and prompt the useful tweaks."""
        target = parse_target(self.vs)
        play.announce("Save" if self.save else "Challenge")
        for actor in select(play, self.who):
            attempt = self.build_attempt(play, actor)
            sides = attempt.compute_dice(self.boost)
            throw = Throw(
                id=get_roll_id(actor),
                owner=actor.id,
                key=play.generate_id(),
                title=attempt.title,
                pool=attempt.pool,
                target=target,
                sides=sides,
                faces=tuple(play.roll(side_count).face for side_count in sides),
                labels=("", "", "") if self.save else ("Talent", "Training", "Training")[: len(sides)],
                shaping=attempt.describe_tier_shifts(self.boost),
            )
            record_roll(play, throw, SAVE if self.save else CHALLENGE)
            play.change(actor, KARMA_COUNT, karma=0)
            pay_cost(play, actor, attempt.pool, self.boost, BOOST, self.luck, self.void)
            prompt_tweaks(play, throw)


class RollSave(Verb, frozen=True, tag="save"):
    """Roll a Save: the three dice of the campaign type."""

    usage = Usage("who pool", "save party spirit --vs tricky", access="owner", onstage=True)

    who: Who
    pool: PoolName
    vs: Target
    boost: Boost = 0
    luck: LuckShare = 0
    void: VoidShare = 0

    def resolve(self, play: Lens) -> None:
        """Run `roll --save` with the same arguments."""
        RollChallenge(self.who, self.pool, self.vs, self.boost, self.luck, self.void, save=True).resolve(play)
