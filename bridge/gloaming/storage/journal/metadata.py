"""The key-value store in a journal's database, for data that is not part of play and that undo does not change."""

import msgspec

from gloaming.storage.journal.database import JournalDatabase

_UPSERT = "INSERT OR REPLACE INTO notes VALUES (?, ?)"
#: The values in a range of keys as one JSON object, which decodes twice as fast as a row for each.
_SELECT_OBJECT = """
    SELECT CAST('{' || group_concat(json_quote(substr(key, length(?1) + 1)) || ':' || body) || '}' AS BLOB)
    FROM notes WHERE key >= ?1 AND key < ?2"""


class MetadataStore:
    """JSON values by key. Every method raises StorageError if the database cannot be used."""

    def __init__(self, database: JournalDatabase) -> None:
        self._database = database

    def set_value(self, key: str, value: object) -> None:
        """Durably store `value` under `key`."""
        self._database.execute_write(_UPSERT, (key, msgspec.json.encode(value)))

    def get_value[T](self, key: str, value_type: type[T]) -> T | None:
        """Return the value of `key` as `value_type`, or None if there is none."""
        with self._database.translate_errors():
            body = self._database.fetch_value("SELECT body FROM notes WHERE key = ?", key)
            return msgspec.json.decode(body, type=value_type) if body else None

    def list_values[T](self, prefix: str, value_type: type[T]) -> dict[str, T]:
        """Return the value of each key that starts with `prefix` as `value_type`, by the rest of the key."""
        with self._database.translate_errors():
            body = self._database.fetch_value(_SELECT_OBJECT, prefix, prefix + "\U0010ffff")
            return msgspec.json.decode(body, type=dict[str, value_type]) if body else {}  # type: ignore[valid-type]

    def delete_value(self, key: str) -> None:
        """Delete `key`, if it exists."""
        self._database.execute_write("DELETE FROM notes WHERE key = ?", (key,))
