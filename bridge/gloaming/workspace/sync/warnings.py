"""The warnings about document files, which are included in every response while their cause lasts."""

from itertools import islice

from gloaming.engine.values import format_list

#: Further files are only counted. `gloam check` lists the invalid ones.
MAX_LISTED_FILES = 5


class SyncWarnings:
    """Tracks the problems of document files, and publishes them in the dictionary `campaign_warnings`."""

    def __init__(self, campaign_warnings: dict[str, str]) -> None:
        self._campaign_warnings = campaign_warnings
        #: The error message of each file that is neither applied nor overwritten, by file name.
        self.blocked_files: dict[str, str] = {}
        #: The name of each file that contains an earlier state, by entity id.
        self.stale_files: dict[str, str] = {}
        #: The display name of each entity that has no file, by entity id.
        self.missing_files: dict[str, str] = {}
        #: One-time messages by file name. Each lasts until the response to the next change has included it.
        self.notices: dict[str, str] = {}
        self._delivered_notice_keys: set[str] = set()
        self._published_keys: list[str] = []

    def clear_warnings(self, file_name: str, entity_id: str) -> None:
        """Remove the error of `file_name`, and any warning that the file of `entity_id` is stale or missing."""
        self.blocked_files.pop(file_name, None)
        self.stale_files.pop(entity_id, None)
        self.missing_files.pop(entity_id, None)

    def expire_notices(self) -> None:
        """Remove the notices that already existed at the previous call, and publish the result."""
        for key in self._delivered_notice_keys:
            self.notices.pop(key, None)
        self._delivered_notice_keys = set(self.notices)
        self.publish_warnings()

    def publish_warnings(self) -> None:
        """Replace the previously published messages in the campaign's warnings with the current ones."""
        errors = islice(self.blocked_files.values(), MAX_LISTED_FILES)
        messages = [f"{error} The file is not applied." for error in errors]
        if (unlisted_count := len(self.blocked_files) - MAX_LISTED_FILES) > 0:
            messages.append(f"{unlisted_count} more files are not applied. `gloam check` lists invalid ones.")
        messages += islice(self.notices.values(), MAX_LISTED_FILES)
        if self.stale_files:
            stale_names = format_list(list(self.stale_files.values()), max_count=MAX_LISTED_FILES)
            messages.append(
                f"The campaign is newer than {stale_names}, and nothing was reverted. "
                "`gloam import FILE` reverts to a file. Otherwise the next change writes it again."
            )
        if self.missing_files:
            messages.append(
                f"There is no file for {format_list(sorted(self.missing_files.values()), max_count=MAX_LISTED_FILES)}. "
                "Only `gloam remove` removes a character, and the next change writes the file again."
            )
        for key in self._published_keys:
            self._campaign_warnings.pop(key, None)
        self._published_keys = [f"files:{index}" for index in range(len(messages))]
        self._campaign_warnings.update(zip(self._published_keys, messages, strict=True))
