"""The form controls and meter steppers that follow from declarations."""

from typing import Annotated

import pytest

from gloaming.engine.arguments import build_form
from gloaming.engine.controls import Control
from gloaming.engine.execution.inputs import GM
from gloaming.engine.views import build_table_view
from gloaming.sdk import Count, Selector, Usage, Verb, Who, about, form_field
from tests.support.in_memory_campaign import InMemoryCampaign


class Shove(Verb, frozen=True, tag="shove"):
    """Push someone. Undo it with `pull`."""

    usage = Usage("who distance", "shove ana 2")

    who: Who
    distance: Annotated[Count, about("In paces. It doubles with --gm-boost.")] = 1
    towards: Annotated[Selector, about("A name, or group:NAME.")] = ""
    gm_boost: bool = False
    # The common verb `accept` hides its field of this name.
    offer: str = ""
    vs: Annotated[Count, form_field("Resistance", hint="Their weight.", folded=True)] = 0


def test_controls_are_derived_from_the_declaration_unless_it_overrides_them():
    form = build_form(Shove)
    assert (form.label, form.hint) == ("Shove", "Push someone.")
    assert [argument.control for argument in form.arguments] == [
        Control("Who", picker="actors"),
        Control("Distance", "In paces."),
        Control("Towards", picker="actor", folded=True),
        Control("GM boost", folded=True),
        Control("Offer", folded=True),
        Control("Resistance", "Their weight.", folded=True),
    ]


def test_form_field_rejects_an_unknown_attribute():
    with pytest.raises(TypeError, match="foldd"):
        form_field(foldd=True)


@pytest.mark.parametrize(
    ("game", "creation_line"),
    [
        ("hexenstein", "new Ana --aether 4 --pattern 3 --flux 3 --void 3 --vitality 4 --psyche 3 --armor 3"),
        ("lens", "new Ana --body 12 --mind 10 --spirit 14 --luck 8"),
        ("carrington", "new Ana --archetype Duelist --mystery Locket --flaw Proud"),
        ("daggerheart", "new Ana"),
    ],
)
def test_each_step_moves_its_meter_by_one(game, creation_line):
    campaign = InMemoryCampaign(game, creation_line)
    with campaign.campaign.open_view(GM) as play:
        steppers = build_table_view(play).steppers
    for field, stepper in steppers.items():
        who = "table" if field == "fear" else "ana"
        for actions, expected_value in ((stepper.decrease, "1"), (stepper.increase, "3")):
            for action in actions:
                if field == "vitality":
                    campaign.run_line("set ana armor 0")
                campaign.run_line(f"set {who} {field} 2")
                campaign.send_command({"type": action.verb, "who": who, **action.preset})
                assert campaign.get_field(who, field) == expected_value, (field, action.label)
