"""Command templates and invariants for random play of The Carrington Event."""

from gloaming.rulesets.carrington.concession import Ballot
from gloaming.rulesets.carrington.roll import AbilityRoll

SETUP_SCRIPT = """
new Ana --archetype Duelist --mystery Locket --flaw Proud --ability charm=good
new Bo --archetype Duelist --mystery Locket --flaw Proud --aspect Lucky
new Wolf --npc --archetype Duelist --aspect Locket
roll party charm --vs great
"""
WHO = "{ana|ana|ana|bo|bo|wolf|party|all}"
ASPECT = "{duelist|locket|flaw|lucky}"
COMMAND_TEMPLATES = """
roll WHO {charm|might} {|--vs great|--vs poor} {||--compelled|--compelled --conflict}
roll {ana|bo} charm --vs superb
invoke {ana|bo} ASPECT
invoke WHO ASPECT {|--narrative} {||--force}
tag WHO ASPECT {||--conflict}
compel {ana|bo|wolf} ASPECT {|Trouble} {|--minor} {||--suggest} {||--force}
accept {ana|bo|party}
concede {ana|bo|wolf|wolf|table|party} {||--cost 2}
spend WHO {1|3} boxes
recover WHO
aspect add WHO {Lucky|Tall}
aspect reword WHO ASPECT {Lucky|Proud}
aspect swap WHO ASPECT {Lucky|Locket}
knack WHO {|Connected}
end turn
set WHO {boxes|boxes.max|owed-failures|out} {0|1|6}
set WHO {compelled|conceded} {yes|no}
set WHO ability.{charm|might} {terrible|superb|untrained}
set WHO {flaw|aspect.1} {""|Tall}
house {dice 4df|dice 2d6|bonus 1|bonus 3|bonus 1d6|aspects 4|aspects 6|minor_compel_limit 1}
""".replace("ASPECT", ASPECT)


def assert_invariants(play):
    """Assert that each roll's displayed terms sum to its total, and that ballots are PCs' votes on revealed NPCs."""
    for roll in play.list_objects(AbilityRoll):
        result = roll.result()
        displayed_total = sum(die.face * die.sign for die in result.dice) + sum(
            modifier.amount for modifier in result.modifiers
        )
        assert displayed_total == result.total
        assert result.success == (result.total >= 0)
        assert not (roll.failed and result.success)
    for ballot in play.list_objects(Ballot):
        assert not play.get_actor(ballot.owner).npc
        assert all(play.get_actor(npc_id).seen for npc_id in ballot.npcs)
