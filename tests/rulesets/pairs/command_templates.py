"""Command templates and invariants for random command sequences in Pairs."""

SETUP_SCRIPT = """
new Ana --str 15 --dex 13 --con 13 --int 8 --wis 10 --cha 9
new Bo --str 8 --dex 14 --con 10 --int 15 --wis 13 --cha 12 --body-type clever
new Wolf --npc --str 14 --dex 15 --con 12 --int 3 --wis 12 --cha 6
"""
WHO = "{ana|ana|bo|bo|wolf|party|all}"
ASPECT = "{agility|tact|resilience|insight|str+cha}"
COMMAND_TEMPLATES = f"""
roll WHO {ASPECT} {{|--vs 8|--vs hard}} {{||--advantage 2|--disadvantage 3}} {{||--attempt}}
roll WHO {ASPECT} --action {{||--cost 2|--cost 0}} {{||--force}}
turn WHO
spend WHO 1 luck
ask WHO {ASPECT} {{|--vs 8|--advantage 1}}
accept WHO --aspect {ASPECT}
set WHO {{str|dex|int|load|action-bonus|agility}} {{-1|1|3|30|31}}
set WHO body-type {{calm|none}}
new Copy {{--roll|--method 3d6}} {{|--body-type powerful|--body-type lanky}}
house dice {{d4|d4|d20}}
house aspects.agility {{Grace|none}}
house body_types.lanky {{dex-str|none}}
"""


def assert_invariants(play):
    """Assert that each actor in `play` has six scores in range, and that the latest roll keeps at least one die."""
    for actor in play.actors():
        assert len(actor.scores) == 6
        assert all(1 <= score <= 30 for score in actor.scores.values())
    roll = play.state.entities.get(f":roll:{play.table.roller}")
    assert roll is None or any(die.sign for die in roll.dice)
