"""`gloam run`: scripts, nested scripts and their errors."""


def test_script_is_reverted_by_one_undo_and_can_run_another(hexenstein_cli):
    (hexenstein_cli.root / "inner.play").write_bytes("spend bo 1 aether\r\n".encode("utf-16"))
    hexenstein_cli("run -", stdin="# Both\ngloam spend ana 1 aether\nrun inner.play")
    assert hexenstein_cli("get party aether").split() == ["3", "1"]
    hexenstein_cli("undo")
    assert hexenstein_cli("get party aether").split() == ["4", "2"]


def test_failing_line_is_reported_and_the_script_is_rolled_back(hexenstein_cli):
    assert "standard input:2: Bo has 1 Void" in hexenstein_cli.run_failing(
        "run -", stdin="spend ana 1 void\nspend bo 2 void"
    )
    assert hexenstein_cli("get ana void") == "2"


def test_script_cannot_run_itself_or_contain_scenarios(hexenstein_cli):
    (hexenstein_cli.root / "loop.play").write_text("run loop.play", encoding="utf-8")
    assert "runs itself" in hexenstein_cli.run_failing("run loop.play", code=2)
    assert "are for `gloam check`" in hexenstein_cli.run_failing("run tests/example.play", code=2)
    assert "runs a file by its name" in hexenstein_cli.run_failing("run -", code=2, stdin="run -")


def test_script_path_accepts_backslashes(hexenstein_cli):
    (hexenstein_cli.root / "scripts").mkdir()
    (hexenstein_cli.root / "scripts/night.play").write_text("spend bo 1 aether", encoding="utf-8")
    hexenstein_cli("run -", stdin=r"run scripts\night.play")
    assert hexenstein_cli("get bo aether") == "1"


def test_a_comment_after_a_command_is_explained(hexenstein_cli):
    assert "A comment takes a line of its own" in hexenstein_cli.run_failing(
        "run -", code=2, stdin="spend ana 1 aether # ouch"
    )
