"""Character creation: six scores, then a Body Type."""

from typing import Annotated, Any, Literal

from msgspec import field
from msgspec.structs import replace

from gloaming.rulesets.pairs.attributes import (
    ATTRIBUTES,
    BODY_TYPES,
    DEFAULT_SCORE,
    MAX_SCORE,
    MIN_SCORE,
    Attribute,
    Score,
    parse_adjustment,
)
from gloaming.rulesets.pairs.rules import ANY_SCORE, BODY_TYPE, POINT_BUY, SCORES
from gloaming.rulesets.pairs.sheet import Character, HouseRules, Pairs, SmallCount
from gloaming.sdk import (
    OVERRIDE,
    BoundedText,
    ImportProfile,
    RollEvent,
    RollResult,
    Usage,
    about,
    cast,
    drop_die,
    form_field,
    format_list,
    match_name,
    sum_dice,
)

type Scores = dict[Attribute, int]

STANDARD_ARRAY = [15, 14, 13, 12, 10, 8]
POINT_BUDGET = 27
SCORE_COSTS = {8: 0, 9: 1, 10: 2, 11: 3, 12: 4, 13: 5, 14: 7, 15: 9}


class New(cast.New, frozen=True):
    """Add a character from six scores, given or rolled. A score that is left out is 10."""

    usage = Usage("name", "new Kit --str 15 --dex 13 --con 14 --int 8 --wis 12 --cha 10", section="Cast")
    import_profile = ImportProfile(
        aliases={
            name: name[:3] for name in ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
        }
        | dict.fromkeys(("action point bonus", "ap bonus"), "action_bonus"),
        suggestions={"build": "body_type", "body": "body_type"},
    )

    strength: Annotated[Score | None, about("Strength, from 1 to 30."), form_field("Strength", hint="")] = field(
        default=None, name="str"
    )
    dex: Annotated[Score | None, about("Dexterity."), form_field("Dexterity", hint="")] = None
    con: Annotated[Score | None, about("Constitution."), form_field("Constitution", hint="")] = None
    intelligence: Annotated[Score | None, about("Intelligence."), form_field("Intelligence", hint="")] = field(
        default=None, name="int"
    )
    wis: Annotated[Score | None, about("Wisdom."), form_field("Wisdom", hint="")] = None
    cha: Annotated[Score | None, about("Charisma."), form_field("Charisma", hint="")] = None
    body_type: Annotated[BoundedText, about("Such as Powerful or Nimble. It then moves two scores by 1.")] = ""
    roll: Annotated[bool, about("Roll the scores in order, each 4d6 less the lowest.")] = False
    method: Annotated[
        Literal["array", "points", "3d6"] | None,
        about("Check the scores against the array or the 27-point buy, or roll each on 3d6."),
    ] = None
    action_bonus: Annotated[
        SmallCount, about("The Action Point Bonus."), form_field("Action Point Bonus", hint="", folded=True)
    ] = 1

    def build(self, play: Pairs, blank: Character) -> Character:
        """Return `blank` with its scores, adjusted for the Body Type, and its Action Point Bonus."""
        scores = self._determine_scores(play, blank)
        body_type = find_body_type(play.house, self.body_type) if self.body_type else None
        if body_type:
            scores = _apply_body_type(play.house, scores, body_type)
        return replace(blank, scores=scores, body_type=body_type, action_bonus=self.action_bonus)

    def _determine_scores(self, play: Pairs, blank: Character) -> Scores:
        """Return the given or rolled scores of `blank`, validated against `method`."""
        arguments = (self.strength, self.dex, self.con, self.intelligence, self.wis, self.cha)
        given = {attribute: score for attribute, score in zip(ATTRIBUTES, arguments, strict=True) if score}
        if self.roll or self.method == "3d6":
            if given or self.method in ("array", "points"):
                raise SCORES.broken("Scores are either given or rolled. Leave out the scores, or the rolling.")
            return {attribute: _roll_score(play, blank, attribute, 3 if self.method else 4) for attribute in ATTRIBUTES}
        scores = dict.fromkeys(ATTRIBUTES, DEFAULT_SCORE) | given
        if self.method == "array" and sorted(scores.values(), reverse=True) != STANDARD_ARRAY:
            expected, actual = (", ".join(map(str, values)) for values in (STANDARD_ARRAY, scores.values()))
            play.forbid(SCORES, f"The array is {expected} in any order, and these scores are {actual}.")
        if self.method == "points":
            _validate_point_buy(play, scores)
        return scores


def get_body_types(house: HouseRules) -> dict[str, str]:
    """Return the score adjustment of each standard Body Type and each one in `house`, by display name."""
    return {name.capitalize(): adjustment for name, adjustment in (BODY_TYPES | house.body_types).items()}


def find_body_type(house: HouseRules, user_input: str) -> str:
    """Return the display name of the Body Type in `house` that `user_input` matches."""
    return match_name(user_input, get_body_types(house), "Body Type")


def set_body_type(play: Pairs, actor: Character, user_input: str | None) -> None:
    """Set the Body Type of `actor` to `user_input`, or clear it if None.

    `set` changes one field, so no score changes.
    """
    body_type = user_input and find_body_type(play.house, user_input)
    if body_type != actor.body_type:
        play.update(actor, body_type=body_type)
        play.emit_change(actor, "body-type", actor.body_type or "none", body_type or "none", OVERRIDE)
        play.remark(actor, "scores unchanged", OVERRIDE)


def build_new_arguments(house: HouseRules, actor: Character) -> dict[str, Any]:
    """Return the arguments of the `new` that recreates `actor`, with its scores before the Body Type's adjustment."""
    fields: dict[str, Any] = {attribute: actor.scores[attribute] for attribute in ATTRIBUTES}
    if adjustment := parse_adjustment(get_body_types(house).get(actor.body_type or "", "")):
        base_scores = {adjustment[0]: actor.scores[adjustment[0]] - 1, adjustment[1]: actor.scores[adjustment[1]] + 1}
        # A score later set to a limit has no valid base score. In that case, keep the scores and omit the Body Type.
        if all(MIN_SCORE <= score <= MAX_SCORE for score in base_scores.values()):
            fields |= base_scores | {"body_type": actor.body_type}
    return fields | {"action_bonus": actor.action_bonus}


def format_scores(actor: Character) -> str:
    """Return the six scores of `actor` on one line."""
    return ", ".join(f"{attribute.upper()} {actor.scores[attribute]}" for attribute in ATTRIBUTES)


def _roll_score(play: Pairs, actor: Character, attribute: Attribute, die_count: int) -> int:
    """Roll `die_count` d6 for `attribute`, emit the roll, and return the sum of the highest three."""
    dice = tuple(play.roll(6) for _ in range(die_count))
    if die_count > 3:
        dice = drop_die(dice, lowest=True)
    score = sum_dice(dice)
    result = RollResult(attribute.upper(), dice, total=score)
    play.emit_event(RollEvent(actor.id, actor.name, result, SCORES.id, actor.npc))
    return score


def _validate_point_buy(play: Pairs, scores: Scores) -> None:
    """Forbid `scores` if one is outside SCORE_COSTS, or if their total cost exceeds POINT_BUDGET."""
    if out_of_range := [
        f"{attribute.upper()} {score}" for attribute, score in scores.items() if score not in SCORE_COSTS
    ]:
        play.forbid(POINT_BUY, f"A bought score is from 8 to 15, which rules out {format_list(out_of_range)}.")
    elif (total_cost := sum(SCORE_COSTS[score] for score in scores.values())) > POINT_BUDGET:
        play.forbid(
            POINT_BUY, f"These scores cost {total_cost} points, and there are {POINT_BUDGET}. Lower one of them."
        )


def _apply_body_type(house: HouseRules, scores: Scores, body_type: str) -> Scores:
    """Return `scores` adjusted for `body_type`. Refuse the command if an adjusted score is out of range."""
    adjustment = parse_adjustment(get_body_types(house)[body_type])
    assert adjustment
    adjusted = {attribute: scores[attribute] + delta for attribute, delta in zip(adjustment, (1, -1), strict=True)}
    for attribute, score in adjusted.items():
        if not MIN_SCORE <= score <= MAX_SCORE:
            raise ANY_SCORE.broken(
                f"{body_type} would make {attribute.upper()} {score}, and a score is from {MIN_SCORE} to {MAX_SCORE}. "
                "Change the score or the Body Type."
            )
    return scores | adjusted


def emit_scores(play: Pairs, actor: Character) -> None:
    """Emit a message with the scores and Body Type of `actor`."""
    suffix = f" as {actor.body_type}" if actor.body_type else ""
    play.remark(actor, format_scores(actor) + suffix, BODY_TYPE if suffix else SCORES)
