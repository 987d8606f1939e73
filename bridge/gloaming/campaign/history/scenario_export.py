"""Export of a range of entries as a .play file.

Each command is verified, in its exported form, by executing it on a separate scenario state. If the result differs from
the entry's, as after a file edit that no command line can express, a new scenario starts from the recorded state. The
file therefore passes, and asserts the recorded results.
"""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from gloaming.campaign.history.interface import History
from gloaming.campaign.history.replay import move_state, rewind_state
from gloaming.campaign.history.scenario_expectations import build_expectations, read_subject_fields
from gloaming.campaign.history.scenario_steps import build_steps, find_actors
from gloaming.campaign.history.summaries import UNDONE_ENTRY_SUMMARY, format_annotations, summarize_entry
from gloaming.campaign.input_providers import RecordedInputProvider
from gloaming.engine.command_line.formatter import UNPRINTABLE, format_command_line
from gloaming.engine.execution.inputs import GM, Inputs
from gloaming.engine.execution.pipeline import apply_command
from gloaming.engine.play import Play
from gloaming.engine.rows import Actor, Entity, GameObject
from gloaming.engine.state import State
from gloaming.engine.verb import CommandEnvelope, Query, decode_verb
from gloaming.engine.verbs.script import Run, Step
from gloaming.errors import CommandRefusedError, ErrorCode
from gloaming.storage.journal.changes import AFTER, BEFORE, list_exclusive_entities
from gloaming.storage.journal.entries import Entry


def export_scenarios(history: History, play: Play, first_number: int, last_number: int) -> list[str]:
    """Return the lines of a .play file that repeats the entries `first_number` to `last_number` of `history`.

    This rewinds the state of `play`, which the caller must roll back.

    Raises:
        CommandRefusedError: If no command line can repeat any of those entries.
    """
    entries = rewind_state(history.journal, play, range(first_number, last_number + 1))
    lines = [
        f"# Entries {first_number} to {last_number} of a campaign. It may hold the GM's secrets.",
        f"rules {play.game.name}",
    ]
    scenario_state: State | None = None
    for entry in entries:
        if entry.corrects or (entry.undone and not entry.changes):
            continue
        move_state(history.journal, play, entry, AFTER)
        fields_after = read_subject_fields(play, entry)
        move_state(history.journal, play, entry, BEFORE)
        expectations = build_expectations(read_subject_fields(play, entry), fields_after, entry)
        entry_lines = None
        if scenario_state:
            entry_lines = _export_entry(play, scenario_state, entry, expectations, is_scenario_start=False)
        if entry_lines is None:
            scenario_state = State(play.state.entities.values())
            entry_lines = _export_entry(play, scenario_state, entry, expectations, is_scenario_start=True)
            if entry_lines is None:
                scenario_state, entry_lines = None, ["# No command line can repeat this, so a new scenario follows."]
            else:
                lines += ["", f"scenario From entry {entry.number}", *_format_given_lines(history, play)]
        if entry.undone:
            summary = UNDONE_ENTRY_SUMMARY
        else:
            summary = summarize_entry(play, entry) + format_annotations(note=entry.order.note)
        lines += ["", UNPRINTABLE.sub(" ", f"# [{entry.number}] {entry.sender.name}: {summary}"), *entry_lines]
        move_state(history.journal, play, entry, AFTER)
    if not any(line.startswith("scenario ") for line in lines):
        raise CommandRefusedError(
            ErrorCode.UNKNOWN,
            f"Entries {first_number} to {last_number} contain no command that a scenario could repeat.",
        )
    return lines


def _format_given_lines(history: History, play: Play) -> Iterator[str]:
    """Yield a `given` line for each entity that differs from a new campaign's. Owners precede their game objects."""
    initial_entities = play.game.first_rows()
    for entity in sorted(play.state.entities.values(), key=lambda entity: (isinstance(entity, GameObject), entity.id)):
        if entity not in initial_entities:
            envelope = CommandEnvelope(command={"type": "given", "row": _encode_without_defaults(entity)})
            yield format_command_line(history.verbs, envelope) or ""


def _encode_without_defaults(entity: Entity) -> str:
    """Return `entity` as JSON, omitting fields that have their default value and escaping unprintable characters."""
    default_keys = {
        field.encode_name for field in msgspec.structs.fields(entity) if getattr(entity, field.name) == field.default
    }
    data = {key: value for key, value in msgspec.to_builtins(entity).items() if key not in default_keys}
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", msgspec.json.encode(data).decode())


def _export_entry(
    history_play: Play,
    scenario_state: State,
    entry: Entry,
    expectations: Sequence[CommandEnvelope],
    *,
    is_scenario_start: bool,
) -> list[str] | None:
    """Execute `entry` on `scenario_state`. Return its lines, or None if they would not satisfy `expectations`.

    `history_play` is at the recorded state before `entry`.
    """
    verbs = history_play.game.verbs
    inputs = Inputs(entry.inputs.at, dice=entry.inputs.dice, firings=entry.inputs.firings)
    input_provider = RecordedInputProvider(inputs, history_play.input_provider)
    play = Play(history_play.game, scenario_state, GM, input_provider)
    lines: list[str | None] = []
    try:
        for step in build_steps(history_play, entry, is_scenario_start=is_scenario_start):
            previous_dice_count = len(play.inputs.dice)
            play.inputs.firings.clear()
            apply_command(play, CommandEnvelope(command={}), Run((step,)))
            if not (step.refused or step.order.dry_run or isinstance(decode_verb(verbs, step.order.command), Query)):
                if trigger_faces := [str(face) for dice in play.inputs.firings.values() for _, face in dice]:
                    lines.append(f"trigger-dice {','.join(trigger_faces)}")
                faces = tuple(face for _, face in play.inputs.dice[previous_dice_count:])
                lines.append(format_command_line(verbs, replace(step.order, dice=faces)))
        input_provider.validate_dice_used()
        apply_command(play, CommandEnvelope(command={}), Run(tuple(map(Step, expectations))))
    except CommandRefusedError:
        return None
    lines += [format_command_line(verbs, envelope) for envelope in expectations]
    # Assert that each removed actor no longer exists.
    for actor in list_exclusive_entities(entry.changes, BEFORE):
        if isinstance(actor, Actor) and not find_actors(play, actor.name):
            query = CommandEnvelope(command={"type": "get", "who": actor.name, "field": "name"})
            if query_line := format_command_line(verbs, query):
                lines.append(f"refused {query_line}")
    return None if None in lines else list(filter(None, lines))
