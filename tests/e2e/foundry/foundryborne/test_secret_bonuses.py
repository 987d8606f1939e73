"""A PC's roll with a bonus from an NPC's sheet. Ana has Agility 1, Ferry Pilot +3 and 2 Hope."""

import json

import pytest

from tests.e2e.foundry.foundryborne.environment import FoundryborneSession
from tests.support.foundry_environment import run_macro_line


@pytest.mark.parametrize(("version", "user"), [("2.7.4", "GM"), ("2.12.8", "Co-GM"), ("2.7.4", "Alice")])
def test_secret_bonus_is_applied_and_its_label_is_in_no_document(create_environment, version, user):
    session = FoundryborneSession(create_environment, version)
    tab = (
        session.environment.open_paired_tab(user)
        if user == "Co-GM"
        else {"GM": session.gm, "Alice": session.alice}[user]
    )
    session.run_lines(
        "new Wolf --npc", "set wolf motives CANARY", "aspect add Fog", "hold ana --invoke canary --invoke fog"
    )
    run_macro_line(tab, "who party")
    assert session.roll_from_sheet(9, 4, by=tab) == 18
    assert "CANARY" not in json.dumps(session.world.create_snapshot())
    assert "CANARY" not in session.alice.dump_client_data()
    assert tab.evaluate_script("fake.modifiers")[1:] == [["a secret Aspect", 2], ["Fog", 2]]
    assert (session.get_field("roll", "total"), session.get_field("ana", "held")) == (18, 0)


def test_selected_experience_does_not_replace_a_secret_bonus_with_the_same_label(create_environment):
    session = FoundryborneSession(create_environment)
    session.run_lines("new Wolf --npc", "set wolf motives 'Ferry Pilot'", "invoke ana wolf:ferry")
    assert session.roll_from_sheet(9, 4, by=session.gm, tick=["pilot"]) == 19
    assert (session.get_field("roll", "total"), session.get_field("ana", "held")) == (19, 0)
