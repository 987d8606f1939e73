"""Authorization and application of a command. Every state change goes through this module."""

from gloaming.engine.arguments import format_option, get_arguments
from gloaming.engine.dice import GivenDice
from gloaming.engine.execution.allowed_verbs import is_opened_by_settings, validate_own_changes
from gloaming.engine.execution.bounds import compute_valid_changes
from gloaming.engine.execution.changes import Changes
from gloaming.engine.play import Play
from gloaming.engine.selectors import select
from gloaming.engine.time.clock import run_clock_until
from gloaming.engine.triggers.firing import fire_triggers
from gloaming.engine.values import format_list
from gloaming.engine.verb import CommandEnvelope, Query, Verb
from gloaming.errors import CommandRefusedError, ErrorCode


def authorize_command(play: Play, envelope: CommandEnvelope, verb: Verb) -> None:
    """Check that the principal may send `verb` with the options of `envelope`. Access defaults to the GM only.

    Raises:
        CommandRefusedError: If the verb, an option or a selected actor is forbidden to the principal.
    """
    principal, usage = play.principal, verb.usage
    if principal.gm:
        if not principal.secrets:
            _authorize_unpaired_gm(envelope, verb)
        return
    if usage.access == "gm" and not is_opened_by_settings(play, verb):
        raise CommandRefusedError(ErrorCode.FORBIDDEN, f"Only the GM may use `{verb.get_tag()}`.")
    options = {"force": envelope.force, "dice": envelope.dice is not None, "dry_run": envelope.dry_run}
    arguments = get_arguments(type(verb))
    options |= {name: getattr(verb, name) != arguments[name].default for name in usage.gm_fields.split()}
    if restricted_options := [format_option(name) for name, is_used in options.items() if is_used]:
        raise CommandRefusedError(ErrorCode.FORBIDDEN, f"Only the GM may use {format_list(restricted_options)}.")
    if usage.access != "anyone":
        with play.discard_changes():
            actors = select(play, getattr(verb, "who"))  # noqa: B009
        if not actors:
            raise CommandRefusedError(ErrorCode.FORBIDDEN, "Name a character of yours.")
        if unowned_names := [actor.name for actor in actors if actor.id not in principal.owns]:
            raise CommandRefusedError(ErrorCode.FORBIDDEN, f"You do not play {format_list(unowned_names)}.")


def _authorize_unpaired_gm(envelope: CommandEnvelope, verb: Verb) -> None:
    """Raise CommandRefusedError if the command bypasses the public view, since players can read its response."""
    explanation = "could show the players a secret from here. Pair this browser, or use the command line."
    if verb.usage.internal and verb.usage.access == "gm":
        raise CommandRefusedError(ErrorCode.FORBIDDEN, f"`{verb.get_tag()}` {explanation}")
    # A dry run could reveal secrets, such as whom an attack would defeat or what an undo would restore.
    if envelope.dry_run and not isinstance(verb, Query):
        raise CommandRefusedError(ErrorCode.FORBIDDEN, f"A dry run {explanation}")


def apply_command(play: Play, envelope: CommandEnvelope, verb: Verb) -> None:
    """Authorize and resolve `verb` with the options of `envelope`, then fire the triggers that it caused.

    Raises:
        CommandRefusedError: If the command is refused. The caller must then roll `play` back.
    """
    authorize_command(play, envelope, verb)
    given_dice = None if envelope.dice is None else GivenDice(envelope.dice)
    try:
        with play.open_command(force=envelope.force, onstage=verb.usage.onstage, given_dice=given_dice):
            if is_opened_by_settings(play, verb):
                with play.open_savepoint():
                    verb.resolve(play)
                    validate_own_changes(play, verb)
            else:
                verb.resolve(play)
            if not isinstance(verb, Query):
                play.game.command_resolved(play)
    except CommandRefusedError:
        # An error in --dice takes precedence, because the placeholder faces may have caused the refusal.
        if given_dice:
            given_dice.validate_faces(finished=False)
        raise
    if given_dice:
        given_dice.validate_faces()
    if not isinstance(verb, Query):
        fire_triggers(play)


def sync_external_clock(play: Play, *, is_live: bool = False) -> None:
    """Advance the game time of `play` to the external clock, firing the timers, sun events and triggers that are due.

    If `is_live`, it stops before the limit on firings and records the time that it reached. Another entry continues.
    """
    external_time = play.inputs.clock = play.input_provider.clock
    if external_time is not None and external_time > play.now:
        play.triggers.is_catching_up = True
        run_clock_until(play, external_time, can_stop_early=is_live)
        play.triggers.is_catching_up = False
        play.inputs.clock = play.now


def apply_live_command(play: Play, envelope: CommandEnvelope, verb: Verb) -> Changes:
    """Synchronize with the external clock, apply `verb` with the options of `envelope`, and return the valid changes.

    If only the time changed, `play` is rolled back, so that no entry is created.

    Raises:
        CommandRefusedError: If the command is refused. The caller must then roll `play` back.
    """
    sync_external_clock(play, is_live=True)
    if not play.original_entities:
        apply_command(play, envelope, verb)
        return compute_valid_changes(play)
    had_no_events = not play.events
    with play.open_savepoint():
        apply_command(play, envelope, verb)
        is_no_op = had_no_events and not play.is_commit_required and not play.get_changes()[0]
    if is_no_op:
        play.roll_back()
    return compute_valid_changes(play)
