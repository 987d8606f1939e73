"""Extracting the public statements of Foundry's rich text, without its headings, questions and link markup."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser
from itertools import takewhile

_HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "th", "summary", "caption"})
_BLOCK_TAGS = _HEADING_TAGS | {"p", "li", "div", "br", "hr", "section", "blockquote", "pre", "tr", "td", "dt", "dd"}
_OMITTED_TAGS = _HEADING_TAGS | {"script", "style"}
_BOLD_TAGS = frozenset({"strong", "b"})
#: A content link or another enricher, as `@UUID[target]{label}`, or an inline roll, as `[[/r formula]]{label}`.
_ENRICHER_PATTERN = re.compile(
    r"(?:[@&](?P<kind>[A-Za-z]{1,30})\[(?P<target>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]"
    r"|\[\[(?:/\w++ ?)?(?P<formula>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]\])"
    r"(?:\{(?P<label>[^{}]*+)\})?"
)
_DOCUMENT_ID_PATTERN = re.compile(r"(?:^|\.)[A-Za-z0-9]{16}\b")


class _ParagraphParser(HTMLParser):
    """Collects the text of each block element, outside headings and secret sections."""

    def __init__(self) -> None:
        super().__init__()
        #: For each block, its runs of text, each with whether it is bold.
        self.blocks: list[list[tuple[str, bool]]] = [[]]
        #: For each open section, whether it is in one that Foundry shows only to owners and the GM.
        self._sections = [False]
        self._is_omitted = False
        self._bold_depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "section":
            classes = (dict(attrs).get("class") or "").split()
            self._sections.append(self._sections[-1] or ("secret" in classes and "revealed" not in classes))
        self._is_omitted |= tag in _OMITTED_TAGS
        self._bold_depth += tag in _BOLD_TAGS
        if tag in _BLOCK_TAGS:
            self.blocks.append([])

    def handle_endtag(self, tag: str) -> None:
        if tag == "section" and len(self._sections) > 1:
            self._sections.pop()
        self._is_omitted &= tag not in _OMITTED_TAGS
        self._bold_depth = max(0, self._bold_depth - (tag in _BOLD_TAGS))
        if tag in _BLOCK_TAGS:
            self.blocks.append([])

    def handle_data(self, data: str) -> None:
        if not (self._sections[-1] or self._is_omitted):
            self.blocks[-1].append((data, self._bold_depth > 0))


def extract_public_paragraphs(markup: str, questions: Iterable[str] = ()) -> list[str]:
    """Return the text of each paragraph of the HTML `markup` that is not secret, a heading or a question.

    A question is one of `questions`, or starts in bold type. An answer that follows it in its paragraph is kept.
    """
    parser = _ParagraphParser()
    parser.feed(markup)
    parser.close()
    known_questions = list(filter(None, map(convert_to_plain_text, questions)))
    return [text for runs in parser.blocks if (text := _extract_statement(runs, known_questions))]


def convert_to_plain_text(text: str) -> str:
    """Return `text` on one line, with each of Foundry's links and inline rolls replaced by what a reader sees."""
    return " ".join(_ENRICHER_PATTERN.sub(_get_enricher_text, text).split())


def _get_enricher_text(match: re.Match[str]) -> str:
    if text := match["label"] or match["formula"]:
        return text
    if match["kind"] in (None, "Embed"):
        return ""
    # Foundry shows the name of the linked document, which only its world has.
    return "…" if match["kind"] == "UUID" or _DOCUMENT_ID_PATTERN.search(match["target"]) else match["target"]


def _extract_statement(runs: list[tuple[str, bool]], questions: list[str]) -> str:
    """Return the text of the paragraph `runs` that follows its question, or "" if it is only a question or heading."""
    text = convert_to_plain_text("".join(run_text for run_text, _ in runs))
    bold_runs = takewhile(lambda run: run[1] or run[0].isspace(), runs)
    bold_prefix = convert_to_plain_text("".join(run_text for run_text, _ in bold_runs))
    question = next((question for question in questions if text.startswith(question)), "")
    if question := question or bold_prefix[: bold_prefix.rfind("?") + 1]:
        text = text.removeprefix(question).lstrip(" :–—-")
    elif bold_prefix and (text.endswith("?") or (text == bold_prefix and not text.endswith((".", "!")))):
        return ""
    return text if any(map(str.isalnum, text)) else ""
