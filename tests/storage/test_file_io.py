"""Encoding detection for text files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gloaming.storage.file_io import decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@given(text=st.text())
def test_utf_8_and_utf_16_round_trip(encoding, text):
    assert decode_text(f"# {text}".encode(encoding), "a file") == f"# {text}"


@pytest.mark.parametrize(
    "text", ["Zoë’s", "Zoë’s!", "Name,Void\r\nMuñoz,1", "Name\rZoë Müller\r", "name,aether\nHélène,3\n"]
)
def test_windows_1252_of_odd_and_even_length_is_decoded(text):
    assert decode_text(text.encode("cp1252"), "a file") == text


@pytest.mark.parametrize("text", ["a\0b", "+AGE-", "\x1b$B", "~{<:~}", "é"])
def test_valid_utf_8_is_never_read_as_another_encoding(text):
    assert decode_text(text.encode(), "a file") == text


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp1250", "Łukasz Wiśniewski"), ("cp1251", "Иван Петров"), ("koi8-r", "Иван Петров")),
        *(("cp1254", "Ayşe Y\u0131lmaz"), ("cp932", "山田さくら"), ("cp949", "김민수"), ("gb18030", "王小明")),
    ],
)
def test_legacy_encoding_of_a_short_list_is_detected(encoding, name):
    assert decode_text(f"Name,Aether\r\n{name},3".encode(encoding), "a file").endswith(f"{name},3")
