"""Reading and rewriting a gloam.toml that a user has edited."""

from gloaming.workspace.workspace import open_workspace


def test_game_name_is_case_insensitive(campaign):
    campaign.paths.settings.write_text('rules = "Hexenstein"\n[meters.grit]\nmax = 3\n', encoding="utf-8")
    assert campaign.get_warning_text().startswith("[4] gloam.toml changed. Added meter grit")
    assert (campaign.get_warning_text(), campaign.get_field("ana", "grit")) == ("", "3")


def test_house_command_preserves_crlf_line_endings(campaign):
    campaign.paths.settings.write_bytes(b'rules = "hexenstein"\r\n')
    campaign.run_line("house long_rest 10m")
    data = campaign.paths.settings.read_bytes()
    assert b'long_rest = "10m"\r\n' in data
    assert data.count(b"\n") == data.count(b"\r\n")


def test_syntax_error_quotes_invalid_line(campaign):
    campaign.paths.settings.write_text('rules = "hexenstein"\n[house]\nlong_rest =\xa0"10m"\n', encoding="utf-8")
    assert "gloam.toml:3: Invalid value, in 'long_rest =\\xa0" in campaign.get_warning_text()


def test_has_settings_error_is_true_until_file_is_repaired(campaign):
    paths = campaign.paths
    with paths.create_lock(), open_workspace(paths) as workspace:
        paths.settings.write_text('rules = "hexenstein"\nclock =\n', encoding="utf-8")
        workspace.read_files()
        assert (workspace.has_settings_error, workspace.has_write_failure) == (True, False)
        paths.settings.write_text('rules = "hexenstein"\n', encoding="utf-8")
        workspace.read_files()
        assert not workspace.has_settings_error
