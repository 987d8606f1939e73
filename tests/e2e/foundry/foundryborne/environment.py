"""A Daggerheart test environment in a world of the fake Foundryborne system, where Alice plays Ana."""

from pathlib import Path

from tests.support.fake_foundry.world import System
from tests.support.foundry_environment import run_macro_line

FEAR = "game.settings.get('daggerheart', 'ResourcesFear')"
PRESET = '[mirror]\npreset = "foundryborne"'
ACTOR_TYPES = {
    "character": {
        "resources": {"hope": {"value": 2, "max": None}, "stress": {"value": 0, "max": None}},
        "traits": {"agility": {"value": 0}},
        "experiences": {},
        "scars": 0,
        "biography": {"background": "", "connections": ""},
    },
    "adversary": {
        "resources": {"stress": {"value": 0, "max": 0}},
        "experiences": {},
        "motivesAndTactics": "",
        "difficulty": 1,
        "criticalThreshold": 20,
    },
    "environment": {"impulses": "", "difficulty": 11},
}


def build_foundryborne_system(version="2.7.4"):
    """Return the fake Foundryborne System of `version`."""
    return System("daggerheart", version, ACTOR_TYPES, (Path(__file__).parent / "system.js").read_text())


class FoundryborneSession:
    """The tabs of the GM and Alice in a Foundryborne world of `version`.

    `automation` enables the system's Hope and Fear automation, and `settings` is added to gloam.toml.
    """

    def __init__(self, create_environment, version="2.7.4", *, automation=False, settings=PRESET):
        self.environment = create_environment(
            "daggerheart", "new Ana", settings=settings, system=build_foundryborne_system(version)
        )
        self.world, self.gloam = self.environment.world, self.environment.gloam
        self.world.create_document("Setting", {"key": "daggerheart.ResourcesFear", "value": "1"})
        self.gm = self.environment.open_paired_tab()
        self.ana = self.environment.wait_for_actor(self.gm, "Ana", "Alice")
        experiences = {"pilot": {"name": "Ferry Pilot", "value": 3}}
        self.world.update_document(self.ana, {"system.traits.agility.value": 1, "system.experiences": experiences})
        self.wait_for_fields("ana", experiences="Ferry Pilot:3")
        if automation:
            self.gm.evaluate_script("game.settings.set('daggerheart', 'Automation', { hopeFear: { players: true } })")
        self.alice = self.environment.open_tab("Alice")
        run_macro_line(self.alice, "who party")

    def run_lines(self, *lines):
        """Run the command `lines` as the GM, and wait until their effects reach Alice and the system's sheets."""
        for line in lines:
            response = run_macro_line(self.gm, line)
            assert response["type"] == "done", response
        self.wait_until_synced()

    def wait_until_synced(self):
        """Wait until Alice's earlier requests are applied, the GM's tab has written them, and Alice has the result."""
        run_macro_line(self.alice, "who party")
        self.environment.flush_writes(self.gm)
        run_macro_line(self.alice, "who party")

    def link_npc(self, name, actor_type, **system):
        """Create the actor `name` of `actor_type` with the data `system`, link it as an NPC, and return its UUID."""
        uuid = self.world.add_actor(name, type=actor_type, system=system)
        self.gm.click_header_control(uuid, "Gloaming")
        self.gm.page.get_by_role("region", name=name).locator("[type=submit]").click()
        self.gm.wait_until(lambda: self.environment.get_flag(uuid))
        return uuid

    def roll_from_sheet(self, *dice, by=None, who=None, **options):
        """Roll the faces `dice` with `options`, and return the total in the system's chat message.

        `by` is the Tab that rolls, by default Alice's, and `who` is the actor's UUID, by default Ana's.
        """
        script = "([uuid, dice, options]) => { fake.dice = dice; return fake.rollFromSheet(uuid, options); }"
        total = (by or self.alice).evaluate_script(script, [who or self.ana, dice, options])
        self.wait_until_synced()
        return total

    def get_field(self, who, field):
        """Return the value of `get <who> <field>`."""
        (value,) = run_macro_line(self.gm, f"get {who} {field}")["value"].values()
        return value

    def wait_for_fields(self, who, **fields):
        """Wait until `who` has the values in `fields`. An underscore in a keyword stands for a dot."""
        for field, value in fields.items():
            self.gm.wait_until(lambda field=field, value=value: self.get_field(who, field.replace("_", ".")) == value)

    def get_pools(self):
        """Return Ana's Hope and Stress and the GM's Fear, and assert that the system has the same values."""
        gloaming_pools = (
            self.get_field("ana", "hope"),
            self.get_field("ana", "stress"),
            self.get_field("table", "fear"),
        )
        assert self.get_sheet_pools() == gloaming_pools
        return gloaming_pools

    def get_sheet_pools(self):
        """Return Hope, Stress and Fear as the system stores them."""
        resources = self.world.get_document(self.ana, "system.resources")
        return resources["hope"]["value"], resources["stress"]["value"], self.gm.evaluate_script(FEAR)

    def list_roll_entries(self):
        """Return the journal entries on the chat cards of Foundryborne rolls."""
        return self.environment.list_card_entries("foundryborne-roll")
