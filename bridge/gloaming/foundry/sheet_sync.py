"""Applying changes of a third-party system's sheets to the fields that the game's Foundry profile lists."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from gloaming.engine.execution.inputs import GM, Principal
from gloaming.engine.game import Game
from gloaming.engine.rows import Actor
from gloaming.engine.selectors import format_id_selector
from gloaming.errors import CommandRefusedError, GloamingError
from gloaming.foundry.actor_data import extract_creation_fields, extract_meter_maximums
from gloaming.foundry.world import FoundryWorld
from gloaming.protocol.foundry_messages import SheetReport


def apply_sheet_report(world: FoundryWorld, report: SheetReport) -> list[str]:
    """Apply the sheets of `report` to their characters in `world`. Return a message for each sheet that failed."""
    if not world.campaign.game.foundry_profile.sheet_verb:
        return []
    # A player's level-up changes a maximum, which only the GM may set. It is automatic, so a bare `undo` skips it.
    principal = replace(world.build_principal(report.user, secrets=True), gm=True, secrets=True, person=False)
    messages = []
    for uuid, data in report.sheets.items():
        if actor := world.get_character(uuid):
            try:
                _apply_sheet(world, principal, actor, data)
            except GloamingError as error:
                messages.append(f"Not all of {actor.name}'s sheet could be read. {error.message}")
    return messages


def _apply_sheet(world: FoundryWorld, principal: Principal, actor: Actor, data: dict[str, Any]) -> None:
    """Apply only the fields that differ from the last report, so that later changes in Gloaming are kept."""
    game, metadata, key = world.campaign.game, world.campaign.journal.metadata, f"foundry.sheet {actor.id}"
    stored_fields, fields = metadata.get_value(key, dict[str, str]), _extract_sheet_fields(game, actor, data)
    if fields == stored_fields:
        return

    def set_fields(values: dict[str, str]) -> None:
        world.execute_verb(principal, game.foundry_profile.sheet_verb, who=format_id_selector(actor), values=values)

    baseline = _build_initial_baseline(world, actor, fields) if stored_fields is None else stored_fields
    changed_fields = {field: text for field, text in fields.items() if text != baseline.get(field)}
    try:
        set_fields(changed_fields)
    except CommandRefusedError:
        # One invalid field must not block the rest of a level-up.
        for field, text in changed_fields.items():
            with suppress(CommandRefusedError):
                set_fields({field: text})
                metadata.set_value(key, baseline := baseline | {field: text})
        raise
    metadata.set_value(key, fields)


def _build_initial_baseline(world: FoundryWorld, actor: Actor, fields: dict[str, str]) -> dict[str, str]:
    """Return the `fields` of a first report that are not applied.

    They may be a new actor's defaults, so a first report only fills empty fields and sets derived ones.
    """
    with world.campaign.open_view(GM) as play:
        set_fields = {field for field, value in play.game.fields(play, actor).items() if value not in ("", "none")}
    protected_fields = set_fields - play.game.foundry_profile.derived_fields
    return {field: text for field, text in fields.items() if text in ("", "0") or field in protected_fields}


def _extract_sheet_fields(game: Game, actor: Actor, data: dict[str, Any]) -> dict[str, str]:
    profile, values = game.foundry_profile, extract_creation_fields(game, data)
    arguments = profile.npc_fields if actor.npc else profile.pc_fields
    maximums = {
        field: maximum
        for field, maximum in extract_meter_maximums(game, data).items()
        if not (actor.npc and field in profile.pc_only_maximums)
    }
    return {field: _format_value(values.get(argument, "")) for field, argument in arguments.items()} | maximums


def _format_value(value: object) -> str:
    """Return `value` as `set` takes it. That splits a list at `|`, so no item may contain one."""
    return "|".join(item.replace("|", "/") for item in value) if isinstance(value, list) else str(value)
