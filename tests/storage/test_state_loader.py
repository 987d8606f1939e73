"""Loading entities on demand, with cached indexes, against loading all of them."""

from contextlib import suppress
from random import Random

import pytest

from gloaming import CommandRefusedError
from gloaming.engine.execution.inputs import GM
from gloaming.engine.state import State
from gloaming.rulesets import list_game_names
from gloaming.storage import state_loader
from gloaming.workspace.workspace import open_workspace
from tests.support.git_clone import GitClone
from tests.support.on_disk_campaign import OnDiskCampaign
from tests.support.random_commands import generate_line

EXTRAS_LINE = "new Extra --npc --count 300"


@pytest.mark.parametrize("game", list_game_names())
def test_lazy_state_equals_the_stored_state_after_random_commands(tmp_path, monkeypatch, game):
    monkeypatch.setattr(state_loader, "MIN_CACHED_ENTITY_COUNT", 0)
    client, random, lazy_count = OnDiskCampaign.create_with_actors(tmp_path, game), Random(0), 0
    for step in range(40):
        with client.paths.create_lock(), open_workspace(client.paths, is_lazy=True) as workspace:
            campaign = workspace.campaign
            campaign.dice = random
            lazy_count += isinstance(campaign.state.entities, state_loader.LazyEntities)
            for line in (generate_line(game, random.choice), generate_line(game, random.choice)):
                with suppress(CommandRefusedError):
                    campaign.execute_command(client.parse_line(line), GM)
                if step % 7 == 0:
                    campaign.journal.flush_indexes()
            expected = State(campaign.journal.load_entities())
            assert (campaign.state.index, dict(campaign.state.entities)) == (expected.index, expected.entities)
    assert lazy_count > 30


def test_large_campaign_decodes_few_entities_and_applies_any_edit(tmp_path):
    client = OnDiskCampaign(tmp_path, "hexenstein")
    client.run_line('new "Ana Reyes" --aether 4', EXTRAS_LINE, "spend ana 1 aether")
    with client.paths.create_lock(), open_workspace(client.paths, is_lazy=True) as workspace:
        decode_entity, bodies = workspace.campaign.journal.decoder.decode_entity, []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                workspace.campaign.journal.decoder,
                "decode_entity",
                lambda body: bodies.append(body) or decode_entity(body),
            )
            workspace.campaign.execute_command(client.parse_line("show 217"), GM)
        assert [b'"Extra 217"' in body for body in bodies if b'"actor"' in body] == [True]
    client.edit_document("extra-250", name="Ana Cruz")
    with pytest.raises(CommandRefusedError, match="could be Ana Reyes or Ana Cruz"):
        client.run_line("spend ana 1 aether")
    client.run_line("remove cruz", "spend ana 1 aether", "rest all long")
    assert len(client.run_line("get npcs name").value) == len(list(client.paths.actors.iterdir())) - 1 == 299


@pytest.mark.parametrize("damage", ["outdated", "truncated", "altered", "missing"])
def test_unusable_cache_is_rebuilt(tmp_path, damage):
    client = OnDiskCampaign(tmp_path, "hexenstein")
    client.run_line(EXTRAS_LINE, "who all")
    path, old_data = client.paths.state_index, client.paths.state_index.read_bytes()
    client.run_line("apply all marked --custom", "who all")
    altered_data = path.read_bytes().replace(b"has:marked", b"has:masked")
    path.write_bytes({"outdated": old_data, "altered": altered_data}.get(damage, old_data[:100]))
    if damage == "missing":
        path.unlink()
    assert len(client.run_line("get has:marked name").value) == 300
    assert b"has:marked" in path.read_bytes()


def test_pull_updates_the_indexes_of_entities_that_were_not_loaded(tmp_path):
    desktop, laptop = GitClone.create_pair(tmp_path, setup_lines=(EXTRAS_LINE, "who all"))
    with desktop, laptop:
        laptop.run_line("set 17 name Boss", "remove 218")
        laptop.push_changes()
        desktop.pull_changes()
        assert desktop.get_field("boss", "name") == "Boss"
        assert (desktop.get_entities(), desktop.get_warning_text()) == (laptop.get_entities(), "")
