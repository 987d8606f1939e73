"""Sending one message through apprise, which is slow to import and so is imported only here, on use."""

import re
from typing import Any

from gloaming.errors import CommandRefusedError, ErrorCode

SEND_TIMEOUT_SECONDS = 10

#: These services render Markdown even in a message that apprise sends as plain text.
_MARKDOWN_SERVICES = ("Discord", "Fluxer", "Guilded", "Mattermost", "Revolt")
_MARKDOWN_PATTERN = re.compile(r"[\\`*_~|\[\]<>#]|^[-+]|:(?=\S)", re.MULTILINE)
#: The start of `@everyone`, of Discord's `<@1>` and `<#1>`, and of Slack's `<!channel>`.
_MENTION_PATTERN = re.compile(r"@|<(?=[!#])")


def describe_service(url: str) -> str:
    """Return the name of the service at `url`. Raise CommandRefusedError if apprise cannot use `url`."""
    return str(_create_service(url).service_name)


def send_message(url: str, text: str) -> str:
    """Send `text` to `url`, waiting up to SEND_TIMEOUT_SECONDS. Return "", or why it failed, without the URL."""
    import apprise

    try:
        service = _create_service(url)
    except CommandRefusedError:
        return "its URL is not valid"
    result = apprise.Apprise(service).notify(
        escape_text(service, text), body_format=apprise.NotifyFormat.TEXT, timeout=SEND_TIMEOUT_SECONDS
    )
    return "" if result else f"{service.service_name} did not accept it"


def escape_text(service: Any, text: str) -> str:
    """Return `text` so that the apprise plugin `service` shows it literally, and mentions nobody."""
    text = _MENTION_PATTERN.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)
    # apprise itself escapes a text that it converts to another format.
    if str(service.service_name) in _MARKDOWN_SERVICES and service.resolve_format("text") == "text":
        return _MARKDOWN_PATTERN.sub(r"\\\g<0>", text)
    return text


def _create_service(url: str) -> Any:
    import apprise

    if (service := apprise.Apprise.instantiate(url)) is None:
        raise CommandRefusedError(
            ErrorCode.INVALID,
            "That is not a URL that apprise can send to. Use a Discord or Slack webhook's URL, ntfys://HOST/TOPIC, "
            "or json://HOST/PATH.",
        )
    return service
