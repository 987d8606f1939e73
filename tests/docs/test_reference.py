import typer

from gloaming.rulesets import list_game_names, load_game
from scripts.generate_reference import REFERENCE_DIRECTORY, REGENERATE_COMMAND, render_command, render_pages


def test_reference_pages_match_the_generated_ones():
    generated, written = (
        render_pages(),
        {path.name: path.read_text(encoding="utf-8") for path in REFERENCE_DIRECTORY.glob("*.md")},
    )
    stale = [name for name in generated | written if generated.get(name) != written.get(name)]
    assert not stale, f"Stale in docs/reference: {', '.join(stale)}. Run `{REGENERATE_COMMAND}`."


def test_every_house_rule_and_the_rules_that_it_changes_name_each_other():
    for game in map(load_game, list_game_names()):
        named = {key for rule in game.rulebook.values() for key in rule.house}
        assert named == set(game.house_type.__struct_encode_fields__), game.name


def test_subcommands_get_entries_of_their_own():
    app = typer.Typer(add_completion=False)

    @app.command()
    def light(wick: str): ...

    @app.command()
    def snuff(gently: bool = False): ...

    entry = [part for part in render_command("lamp", typer.main.get_command(app)) if part]
    assert [part for part in entry if part.startswith("#")] == [
        "### `lamp`",
        "### `lamp light WICK`",
        "### `lamp snuff`",
    ]
    assert "--gently" in entry[-1]
