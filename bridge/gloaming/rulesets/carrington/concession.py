"""Concessions: a PC leaves the scene by choice, and an NPC by a unanimous vote of the PCs."""

from typing import Annotated, Any

from msgspec.structs import replace

from gloaming.rulesets.carrington.boxes import recover_box
from gloaming.rulesets.carrington.rules import CONCESSION, NPC_CONCESSION, VOTE
from gloaming.rulesets.carrington.sheet import Carrington, Character
from gloaming.sdk import (
    BoundedText,
    CommandRefusedError,
    Condition,
    Count,
    ErrorCode,
    Offer,
    Rule,
    Selector,
    Usage,
    Verb,
    Violation,
    about,
    apply_condition,
    enforce_rules,
    form_field,
    format_list,
    make_offer,
    normalize_name,
    pay,
    reveal_actor,
    select,
)

OUT = Condition("out", CONCESSION, "Safely gone from this scene, with no say in how it ends.", ends=("scene",))


class Ballot(Offer, frozen=True, kw_only=True, tag="ballot"):
    """One PC's ballot on a concession. The vote passes when its last ballot is accepted."""

    ends = ("scene",)

    #: The vote's id, shared by all of its ballots.
    vote: str
    #: The ids of the NPCs that concede. Empty for a foregone conflict.
    npcs: tuple[str, ...]

    def accept(self, play: Carrington, actor: Character, answer: Any) -> None:
        """Pass the vote if `actor` was the last to vote, and otherwise list the PCs who have not voted."""
        if pending_names := [play.get_actor(ballot.owner).name for ballot in self.list_open_ballots(play)]:
            play.remark(actor, f"waits for {format_list(pending_names)}", NPC_CONCESSION)
        else:
            self.pass_vote(play, play.actors("party"))

    def decline(self, play: Carrington, actor: Character) -> None:
        """Cancel the vote, which must be unanimous."""
        self.cancel_vote(play)

    def list_open_ballots(self, play: Carrington) -> list[Ballot]:
        """Return the unanswered ballots of this vote."""
        return [ballot for ballot in play.list_objects(Ballot) if ballot.vote == self.vote]

    def pass_vote(self, play: Carrington, voters: list[Character]) -> None:
        """Restore one box to each of `voters`, and apply Out to the conceding NPCs."""
        play.remark(None, "Every PC agrees to the concession.", NPC_CONCESSION)
        for voter in voters:
            recover_box(play, voter, NPC_CONCESSION)
        for npc_id in self.npcs:
            apply_condition(play, play.get_actor(npc_id), OUT, NPC_CONCESSION)

    def cancel_vote(self, play: Carrington) -> None:
        """Delete the open ballots of this vote, and emit a message that it is cancelled."""
        for ballot in self.list_open_ballots(play):
            play.drop(ballot)
        play.remark(None, "The concession is off.", NPC_CONCESSION)


class Concede(Verb, frozen=True, tag="concede"):
    """Take a PC out of the scene, defeated and safe, once a chapter. For an NPC, ask every PC to agree.

    `concede table TEXT` asks them to agree to the end of a foregone conflict. An NPC who escapes unaided needs no
    vote: use `apply WHO out`.
    """

    usage = Usage("who text", "concede edith", access="owner", gm_fields="cost", onstage=True)

    who: Annotated[Selector, about("PCs, NPCs, or `table` for a foregone conflict.")]
    text: Annotated[BoundedText, about("How it happens."), form_field("How it happens", hint="")] = ""
    cost: Annotated[Count, about("The boxes that the GM charges a PC for it.")] = 0

    def resolve(self, play: Carrington) -> None:
        """Apply a Concession to each selected PC, or open a vote for the selected NPCs or for `table`."""
        if normalize_name(self.who) == "table":
            self._open_vote(play, [])
            return
        actors = select(play, self.who)
        npcs = [actor for actor in actors if actor.npc]
        if npcs and len(npcs) < len(actors):
            raise CommandRefusedError(
                ErrorCode.SELECTOR, "PCs and NPCs concede in different ways. Name only PCs, or only NPCs."
            )
        if npcs:
            self._open_vote(play, npcs)
            return
        play.announce("Concession")
        for actor in actors:
            enforce_rules(play, find_concession_violation(actor))
            play.remark(actor, self._append_text("concedes"), CONCESSION)
            pay(play, actor, "boxes", self.cost, CONCESSION, "Lower --cost.")
            play.change(actor, CONCESSION, conceded=True)
            apply_condition(play, actor, OUT, CONCESSION)

    def _open_vote(self, play: Carrington, npcs: list[Character]) -> None:
        """Issue each PC a ballot on the concession of `npcs`, or on a foregone conflict if `npcs` is empty.

        Raise CommandRefusedError if the principal is not a GM, `cost` is set, there is no PC, the same vote is open, or
        one of `npcs` is out of the scene.
        """
        if not play.principal.gm:
            raise CommandRefusedError(
                ErrorCode.FORBIDDEN, "Only the GM may propose that an NPC concedes.", NPC_CONCESSION.id
            )
        if self.cost:
            raise NPC_CONCESSION.broken("Only a PC's Concession has a cost. Leave out --cost.")
        voters = play.actors("party")
        if not voters:
            raise NPC_CONCESSION.broken("There is no PC to vote. Use `apply WHO out` instead.")
        open_vote_npc_ids = {npc_id for ballot in play.list_objects(Ballot) for npc_id in ballot.npcs or ("",)}
        if open_vote_npc_ids & ({npc.id for npc in npcs} or {""}):
            raise VOTE.broken("That vote is open already. Answer it with `accept` or `decline`.")
        play.announce("A concession is proposed")
        for npc in npcs:
            validate_in_scene(play, reveal_actor(play, npc), NPC_CONCESSION)
        names = format_list([npc.name for npc in npcs])
        question = self._append_text(f"Let {names} concede" if npcs else "End the conflict here")
        ballot = Ballot(
            id="", text=f"{question} (a box each)", vote=play.generate_id(), npcs=tuple(npc.id for npc in npcs)
        )
        for voter in voters:
            _issue_ballot(play, ballot, voter)

    def _append_text(self, prefix: str) -> str:
        """Return `prefix`, followed by a colon and `text` if that is not blank."""
        return ": ".join(filter(None, (prefix, self.text.strip())))


def find_scene_violation(actor: Character, rule: Rule = CONCESSION) -> Violation | None:
    """Return a violation of `rule` if `actor` is out of the scene, and otherwise None."""
    return Violation(rule, f"{actor.name} is out until this scene ends.") if "out" in actor.conditions else None


def validate_in_scene(play: Carrington, actor: Character, rule: Rule = CONCESSION) -> None:
    """Refuse the command under `rule` if `actor` is out of the scene, unless it is forced."""
    enforce_rules(play, find_scene_violation(actor, rule))


def find_concession_violation(actor: Character) -> Violation | None:
    """Return the violation if `actor` is a PC who has conceded in this chapter or is out of the scene, else None."""
    if actor.conceded and not actor.npc:
        return Violation(CONCESSION, f"{actor.name} has conceded in this chapter, and can again in the next.")
    return find_scene_violation(actor)


def join_votes(play: Carrington, new_actor: Character) -> None:
    """Issue `new_actor` a ballot for each open vote, if it is a PC."""
    if not new_actor.npc:
        for ballot in {ballot.vote: ballot for ballot in play.list_objects(Ballot)}.values():
            _issue_ballot(play, ballot, new_actor)


def leave_votes(play: Carrington, removed_actor: Character) -> None:
    """Cancel each vote on `removed_actor`, and pass each vote in which it holds the only open ballot."""
    for ballot in {ballot.vote: ballot for ballot in play.list_objects(Ballot)}.values():
        if removed_actor.id in ballot.npcs:
            ballot.cancel_vote(play)
        elif [open_ballot.owner for open_ballot in ballot.list_open_ballots(play)] == [removed_actor.id]:
            voters = [voter for voter in play.actors("party") if voter.id != removed_actor.id]
            if voters:
                ballot.pass_vote(play, voters)


def _issue_ballot(play: Carrington, ballot: Ballot, voter: Character) -> None:
    """Offer `voter` a copy of `ballot` with a new id."""
    make_offer(play, replace(ballot, id=play.generate_id(), owner=voter.id), NPC_CONCESSION)
