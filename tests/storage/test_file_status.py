"""File signatures and file identities."""

import shutil

from gloaming.storage.file_status import get_file_identity, get_file_signature


def test_a_write_changes_the_signature_but_not_the_identity(tmp_path):
    path = tmp_path / "ana.json"
    path.write_bytes(b"{}")
    signature, identity = get_file_signature(str(path)), get_file_identity(path)
    assert get_file_signature(str(path)) == signature
    path.write_bytes(b"{ }")
    assert get_file_signature(str(path)) != signature
    assert get_file_identity(path) == identity


def test_replacing_a_file_with_a_copy_changes_the_identity(tmp_path):
    path = tmp_path / "ana.json"
    path.write_bytes(b"{}")
    identity = get_file_identity(path)
    shutil.copy2(path, tmp_path / "copy.json").replace(path)
    assert get_file_identity(path) != identity


def test_a_missing_file_has_no_signature_or_identity(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path / "missing", tmp_path / "file" / "child"):
        assert (get_file_signature(str(path)), get_file_identity(path)) == (None, None)
