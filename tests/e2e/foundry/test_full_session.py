"""A full session of each game with two GMs and two players, including a page reload and a daemon restart."""

import pytest
from playwright.sync_api import expect

from tests.support.controls import (
    expect_meter_value,
    locate_button,
    locate_step,
    open_form,
    open_menu,
    submit_action,
)
from tests.support.foundry_environment import open_panel, open_sheet, press_button, run_macro_line

SECRETS_SCRIPT = """new CANARY --npc
             apply canary canary-curse --custom -m CANARY"""


class GameSession:
    """Four tabs in `environment`. The GM is paired and the Co-GM is not. Alice plays Ana, and Bob plays Bo."""

    def __init__(self, environment):
        self.environment = environment
        self.gm = environment.open_paired_tab()
        self.ana = environment.wait_for_actor(self.gm, "Ana", "Alice")
        self.bo = environment.wait_for_actor(self.gm, "Bo", "Bob")
        self.co_gm, self.alice, self.bob = map(environment.open_tab, ("Co-GM", "Alice", "Bob"))
        environment.run_script(SECRETS_SCRIPT)

    def get_field(self, subject_and_field):
        """Return the single value of `get <subject_and_field>`."""
        (value,) = run_macro_line(self.gm, f"get {subject_and_field}")["value"].values()
        return value

    def wait_for_field(self, subject_and_field, value):
        """Wait until `get <subject_and_field>` returns `value`."""
        self.gm.wait_until(lambda: self.get_field(subject_and_field) == value)

    def reload_and_restart(self):
        """Reload the tabs of the GM and Bob, restart the daemon, and wait until every tab has reconnected."""
        for tab in (self.gm, self.bob):
            tab.reload_page()
        self.environment.restart_daemon()
        for tab in (self.gm, self.co_gm, self.alice, self.bob):
            run_macro_line(tab, "status")

    def locate_card(self, tab, button):
        """Return the locator of the latest chat card in `tab` that has a button with the name `button`."""
        card = tab.chat.filter(has=locate_button(tab.page, button)).last
        return tab.page.locator(f'[data-message-id="{card.get_attribute("data-message-id")}"]')

    def expect_offer_for_bob(self):
        """Assert that Bob is notified of an offer and can accept it, and that Alice cannot."""
        self.bob.wait_until(lambda: any("Bo" in text for _, text in self.bob.list_notifications()))
        expect(self.locate_card(self.bob, "Accept")).to_be_visible()
        expect(self.alice.chat.get_by_role("button", name="Accept")).to_have_count(0)

    def assert_final_state(self):
        """Assert that each public entry has one chat card, and that only the paired GM received secrets."""
        environment = self.environment
        environment.flush_writes(self.gm)
        public_entry_numbers = [entry["number"] for entry in run_macro_line(self.alice, "log --limit 100")["value"]]
        card_numbers = [card["number"] for card in environment.list_card_entries()]
        assert card_numbers == public_entry_numbers[-len(card_numbers) :]
        assert "CANARY" in self.gm.dump_client_data()
        for tab in (self.co_gm, self.alice, self.bob):
            assert run_macro_line(tab, "show canar")["type"] == "refused"
            expect(tab.chat).to_have_count(len(environment.list_card_entries()))
            assert "canary" not in tab.dump_client_data().lower()


@pytest.fixture
def start_session(create_environment):
    """A factory of GameSession, which takes the game and a setup script. Teardown asserts the final state."""
    sessions = []
    yield lambda *arguments: sessions.append(GameSession(create_environment(*arguments))) or sessions[0]
    for session in sessions:
        session.assert_final_state()


def test_hexenstein_session(start_session):
    session = start_session("hexenstein", "new Ana --aether 4 --void 2 --vitality 4\nnew Bo --aether 2 --vitality 2")
    ana = open_sheet(session.alice, session.ana)
    submit_action(open_menu(ana), "Spend", amount=3, pool="aether")
    expect_meter_value(open_sheet(session.bob, session.ana), "aether", 1)
    expect(open_sheet(session.bob, session.ana).get_by_role("button", name="Spend")).to_have_count(0)
    submit_action(open_sheet(session.co_gm, session.bo), "Hit", amount=2)
    session.gm.wait_until(lambda: session.environment.list_statuses(session.bo) == ["unstable"])

    session.reload_and_restart()
    press_button(open_sheet(session.co_gm, session.bo), "Stabilize")
    session.wait_for_field("bo stable", 1)
    submit_action(open_panel(session.gm), "Long Rest", who="party")
    expect_meter_value(ana, "aether", 4)
    expect_meter_value(open_sheet(session.bob, session.bo), "vitality", session.get_field("bo vitality"))
    session.gm.wait_until(
        lambda: (session.environment.list_statuses(session.bo), session.environment.world.time) == ([], 300)
    )


def test_lens_session(start_session):
    pools = "--body 6 --mind 14 --spirit 14 --luck 10"
    session = start_session("lens", f"new Ana {pools}\nnew Bo {pools}")
    submit_action(open_sheet(session.alice, session.ana), "Challenge", pool="body", vs=5)
    faces = session.bob.wait_until(
        "game.messages.contents.at(-1).rolls[0]?.dice.flatMap((die) => die.results.map(() => die.faces))"
    )
    assert ",".join(f"d{sides}" for sides in faces) == session.get_field("roll dice")
    submit_action(open_sheet(session.co_gm, session.bo), "Hit", amount=7, pool="body", ask=True)

    session.reload_and_restart()
    session.bob.wait_until(lambda: session.bob.list_notifications())
    press_button(session.locate_card(session.bob, "Take it all in Body"), "Take it all in Body")
    expect_meter_value(open_sheet(session.alice, session.bo), "body", 0)
    session.gm.wait_until(lambda: session.environment.list_statuses(session.bo))
    submit_action(open_panel(session.gm), "Rest 8 hours", who="party")
    session.gm.wait_until(lambda: session.environment.world.time == 8 * 3600)
    assert session.get_field("table time") == "08:00"


def test_carrington_session(start_session):
    aspects = "--archetype Duelist --mystery Locket --flaw Proud --ability charm=good"
    session = start_session("carrington", f"new Ana {aspects}\nnew Bo {aspects}")
    boxes = session.get_field("ana boxes")
    # The dice are random, and at this difficulty an invoke improves every result.
    submit_action(open_sheet(session.alice, session.ana), "Charm", vs="spectacular")
    submit_action(session.locate_card(session.alice, "Invoke Proud"), "Invoke Proud")
    session.wait_for_field("ana boxes", boxes - 1)
    locate_step(open_sheet(session.bob, session.bo), "boxes", "decrease").click()
    session.wait_for_field("bo boxes", boxes - 1)
    submit_action(open_panel(session.co_gm), "Offer a Compel", who="Bo", aspect="Proud", text="He will not apologise")

    session.reload_and_restart()
    session.expect_offer_for_bob()
    press_button(session.locate_card(session.bob, "Accept"), "Accept")
    session.wait_for_field("bo boxes", boxes)
    expect(session.bob.chat.get_by_role("button", name="Accept")).to_have_count(0)


def test_pairs_session(start_session):
    session = start_session("pairs", "new Ana --str 15 --dex 14\nnew Bo --dex 13 --con 14")
    window = open_sheet(session.alice, session.ana)
    form = open_form(window, "Agility", vs=8)
    expect(form).to_contain_text("%")
    run_macro_line(session.co_gm, "ask bo agility --vs 6")

    session.reload_and_restart()
    session.bob.wait_until(lambda: session.bob.list_notifications())
    submit_action(session.bob.chat.last, "Roll")
    session.gm.wait_until(lambda: session.environment.list_card_entries("accept"))
    assert session.alice.wait_until("game.messages.contents.at(-1).rolls[0]?.total") == session.get_field("roll total")


def test_daggerheart_session(start_session):
    session = start_session("daggerheart", 'new Ana --experience "Ferry Pilot:3"\nnew Bo --class Bard')
    session.environment.world.add_token(session.ana, linked=True)
    for line in ("aspect add 'CANARY boat' --hidden", "aspect reword boat 'CANARY raft'", "undo"):
        assert run_macro_line(session.gm, line)["type"] == "done"
    submit_action(open_panel(session.co_gm), "Add an Aspect", text="Swinging Cargo", free=1)
    session.alice.click_tool("gloamingTracker")
    tracker = session.alice.page.locator("#gloaming-tracker")
    expect(tracker).to_contain_text("Swinging Cargo")
    submit_action(open_sheet(session.alice, session.ana), "Roll", invoke="Swinging Cargo (free)", vs=12)
    session.wait_for_field("aspect:cargo free", 0)
    assert session.bob.wait_until("game.messages.contents.at(-1).rolls[0]?.total") == session.get_field("roll total")
    submit_action(
        open_menu(open_sheet(session.gm, session.bo)), "Compel", aspect="Bard", text="Someone asks for a song"
    )

    session.reload_and_restart()
    session.expect_offer_for_bob()
    press_button(session.locate_card(session.bob, "Accept"), "Accept")
    expect_meter_value(open_sheet(session.alice, session.bo), "hope", 3)
    run_macro_line(session.gm, 'aspect reword cargo "Dr. Vale\'s Bad Step"')
    expect(tracker).to_contain_text("Dr. Vale's Bad Step")
