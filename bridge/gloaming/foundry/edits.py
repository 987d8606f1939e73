"""Turning an edit that a user has just made in Foundry into commands under that user's name."""

from gloaming.engine.conditions import get_visible_conditions
from gloaming.engine.execution.inputs import GM, Principal
from gloaming.engine.selectors import format_id_selector
from gloaming.errors import GloamingError, build_error
from gloaming.foundry.value_sync import SETTINGS, ValueSync
from gloaming.foundry.world import FoundryWorld
from gloaming.protocol.foundry_messages import ActorEdit, User


def apply_edit(value_sync: ValueSync, edit: ActorEdit, lease_holder: User) -> None:
    """Apply the values, status icons and name in `edit`, which the tab of `lease_holder` reported.

    Raises:
        CommandRefusedError: If the editor may not make the change, or the rules refuse it.
        StorageError: If the journal cannot be written.
    """
    world = value_sync.world
    actor = world.get_character(edit.uuid)
    document = world.documents.get(edit.uuid)
    if not actor and edit.uuid != SETTINGS:
        # A token is compared by these values if its actor is linked later.
        if document:
            document.values.update(edit.values)
        return
    # The reason for a refusal reaches anyone but the lease holder by a route that players can read.
    is_relayed, is_npc = edit.user.id != lease_holder.id, bool(actor and actor.npc)
    principal = world.build_principal(edit.user, secrets=is_npc or not is_relayed)
    try:
        value_sync.apply_values(principal, edit.uuid, edit.values)
        for condition_name, is_active in edit.icons.items():
            _toggle_condition(world, principal, edit.uuid, condition_name, is_active)
        # An actor that went by another name than its character is a disguise or a nickname, and stays independent.
        if edit.name and principal.gm and actor and document and document.name == actor.name:
            world.execute_verb(principal, "rename", who=format_id_selector(actor), name=edit.name)
    except GloamingError as error:
        reason = "The rules do not allow that." if is_relayed and (is_npc or edit.name) else error.message
        raise build_error(error.code, f"{reason} It has been put back.", error.rule) from None
    finally:
        if actor:
            world.links.dirty_uuids.add(edit.uuid)


def _toggle_condition(world: FoundryWorld, principal: Principal, uuid: str, name: str, is_active: bool) -> None:
    with world.campaign.open_view(GM) as play:
        is_known = name in get_visible_conditions(play)
    actor = world.get_character(uuid)
    # The system may have drawn the same consequence as the rules did, and then there is nothing to add.
    if actor and is_known and is_active != (name in actor.conditions):
        if is_active:
            world.execute_verb(principal, "apply", who=format_id_selector(actor), condition=name)
        else:
            world.execute_verb(principal, "clear", who=format_id_selector(actor), conditions=[name])
