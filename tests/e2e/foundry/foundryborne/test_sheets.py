"""Synchronization of values that are edited on Foundryborne's sheets."""

from tests.e2e.foundry.foundryborne.environment import PRESET, FoundryborneSession
from tests.support.foundry_environment import API, press_button, run_macro_line


def test_identity_level_up_scar_damage_and_rest_edits_are_synced(create_environment):
    session = FoundryborneSession(create_environment)
    world, ana = session.world, session.ana
    for item_type, name, system in (
        ("class", "Bard", {"isMulticlass": True}),
        ("class", "Ranger", {}),
        ("ancestry", "Faun", {}),
        ("community", "Seaborne", {}),
    ):
        world.create_document("Item", {"type": item_type, "name": name, "system": system}, ana, by="Alice")
    background_html = (
        '<p>Raised | lost</p><section class="secret" id="secret-1"><p>A spy</p></section><p>Owes a debt</p>'
    )
    world.update_document(ana, {"system.biography.background": background_html}, by="Alice")
    session.wait_for_fields("ana", ancestry="Faun", community="Seaborne", **{"class": "Ranger"})
    session.wait_for_fields("ana", background="Raised / lost | Owes a debt")

    world.update_document(ana, {"system.levelups": ["stress", "pilot"], "system.scars": 1}, by="Alice")
    session.wait_for_fields("ana", stress_max=7, hope_max=5, experiences="Ferry Pilot:4")
    world.update_document(ana, {"system.resources.stress.value": 7}, by="Alice")
    session.wait_for_fields("ana", stress=7)
    world.update_document(ana, {"system.resources.stress.value": 3, "system.resources.hope.value": 4}, by="Alice")
    session.wait_for_fields("ana", stress=3, hope=4)
    assert session.environment.list_card_entries("foundryborne-sheet")[-1]["sender"] == "Alice"

    session.gm.evaluate_script("game.settings.set('daggerheart', 'Homebrew', { maxHope: 4 })")
    session.wait_for_fields("ana", hope_max=3)
    session.wait_until_synced()
    assert session.get_pools() == (3, 3, 1)


def test_motives_and_impulses_are_synced_and_stay_secret(create_environment):
    session = FoundryborneSession(create_environment)
    wolf = session.link_npc("Wolf", "adversary", motivesAndTactics="Hunt, circle")
    session.link_npc("Marsh", "environment", impulses="Swallow the unwary")
    session.wait_for_fields("marsh", impulses="Swallow the unwary")
    session.world.update_document(wolf, {"system.motivesAndTactics": "Flee", "system.difficulty": 14})
    session.world.update_document(wolf, {"system.resources.stress.max": 3})
    session.wait_for_fields("wolf", motives="Flee", difficulty=14, stress_max=3)
    session.wait_until_synced()
    assert not [card for card in session.environment.list_card_entries() if "Flee" in str(card) or "Wolf" in str(card)]


def test_actor_created_for_a_character_does_not_overwrite_it_with_defaults(create_environment):
    session = FoundryborneSession(create_environment)
    session.run_lines("new Ogre --npc --difficulty 14 --motives Smash --experience Strong:3")
    session.gm.evaluate_script(f"() => void {API}.openPanel()")
    press_button(session.gm.page.locator("#gloaming-panel"), "Ogre")
    press_button(session.gm.page, "Create an actor")
    ogre = session.environment.wait_for_actor(session.gm, "Ogre")
    session.wait_until_synced()
    session.wait_for_fields("ogre", difficulty=14, motives="Smash", experiences="Strong:3", stress_max=6)
    session.world.update_document(ogre, {"system.difficulty": 15})
    session.wait_for_fields("ogre", difficulty=15, motives="Smash")


def test_only_sheet_fields_changed_while_disconnected_are_applied(create_environment):
    session = FoundryborneSession(create_environment)
    session.run_lines("experience ana Juggler 2", "set ana class Rogue")
    session.gm.close()
    session.world.update_document(session.ana, {"system.levelups": ["stress"]}, by="Alice")
    session.environment.restart_daemon()
    session.gm = session.environment.open_tab("GM")
    session.wait_for_fields("ana", stress_max=7, experiences="Ferry Pilot:3 | Juggler:2", **{"class": "Rogue"})


def test_rejected_field_is_reported_and_does_not_block_other_fields(create_environment):
    session = FoundryborneSession(create_environment)
    duplicate_experience = {"twin": {"name": "ferry pilot", "value": 2}}
    session.world.update_document(
        session.ana, {"system.experiences": duplicate_experience, "system.scars": 2}, by="Alice"
    )
    session.wait_for_fields("ana", hope_max=4, experiences="Ferry Pilot:3")
    assert "words of its own" in session.gm.wait_until(session.gm.list_notifications)[-1][1]
    session.world.update_document(session.ana, {"system.experiences.twin.name": "Juggler"}, by="Alice")
    session.wait_for_fields("ana", experiences="Ferry Pilot:3 | Juggler:2")
    assert run_macro_line(session.alice, "get ana hope.max")["value"] == {"Ana": 4}


def test_mirrored_adversary_without_hope_is_not_reported_out_of_sync(create_environment):
    session = FoundryborneSession(create_environment, settings=f"{PRESET}\nnpcs = true")
    wolf = session.link_npc("Wolf", "adversary", resources={"stress": {"value": 0, "max": 3}})
    session.run_lines("set wolf stress 2")
    assert session.world.get_document(wolf, "system.resources.stress.value") == 2
    assert "out of sync" not in session.gloam.run_line("doctor").stdout
