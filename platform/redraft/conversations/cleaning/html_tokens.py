"""HTML as a stream of balanced start tags, end tags and text, in time linear in its length.

HTML5 tree builders take quadratic time on deep nesting, and `html.parser` does on unclosed tags.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

# Each alternative matches once its first characters do, at worst up to the end, so no text is scanned twice.
_MARKUP = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))"
    r"|<(?P<raw>script|style|title)(?=[\s/>]).*?(?:</(?P=raw)\b[^>]*+>?|\Z)"
    r"""|<(?P<slash>/?)(?P<tag>[a-z][^\s/>]*+)(?P<attributes>(?:=\s*+(?:"[^"]*+"?|'[^']*+'?)|[^>])*+)>?"""
    r"|<[!?/][^>]*+>?",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_OVERLONG_REFERENCE = re.compile(r"&#\d{12,}+;?")  # `html.unescape` raises `ValueError` from 4,301 digits

_VOID_TAGS = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_IGNORED_TAGS = {"html", "head", "body"}  # all that `head` may hold is void or raw text
_BLOCK_TAGS = {"p", "div", "ul", "ol", "li", "dl", "dt", "dd", "table", "blockquote", "pre", "hr", "section", "footer"}
_BLOCK_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6"}
# A start tag -> the open elements that it ends, unless one of the containers was opened inside them.
_IMPLIED_ENDS = {
    "a": (("a",), ()),
    "li": (("li",), ("ul", "ol")),
    "tr": (("tr",), ("table",)),
    **dict.fromkeys(("td", "th"), (("td", "th"), ("table",))),
    **dict.fromkeys(("dt", "dd"), (("dt", "dd"), ("dl",))),
}


class StartTag(NamedTuple):
    name: str
    attributes: dict[str, str]


class EndTag(NamedTuple):
    name: str


def decode_entities(text: str) -> str:
    return html.unescape(_OVERLONG_REFERENCE.sub("\ufffd", text)) if "&" in text else text


def tokenize_html(markup: str) -> Iterator[StartTag | EndTag | str]:
    """Every `StartTag` gets its `EndTag`. Comments, scripts, styles, titles and stray end tags are omitted."""
    elements, position = _OpenElements(), 0
    for match in _MARKUP.finditer(markup):
        if match.start() > position:
            yield decode_entities(markup[position : match.start()])
        position, name = match.end(), (match["tag"] or "").lower()
        if not name or name in _IGNORED_TAGS:
            continue
        if match["slash"] and name != "br":
            yield from elements.close((name,), () if name == "table" else ("table",))
            continue
        if name in _IMPLIED_ENDS:
            yield from elements.close(*_IMPLIED_ENDS[name])
        if name in _BLOCK_TAGS:
            yield from elements.close(("p",))
        yield StartTag(name, _parse_attributes(match["attributes"]))
        if name in _VOID_TAGS:
            yield EndTag(name)
        else:
            elements.open(name)
    yield decode_entities(markup[position:])
    yield from map(EndTag, reversed(elements.stack))


def _parse_attributes(text: str) -> dict[str, str]:
    return {name.lower(): decode_entities("".join(values)) for name, *values in reversed(_ATTRIBUTE.findall(text))}


class _OpenElements:
    """A stack of tag names with an index, so that finding an open element does not scan the stack."""

    def __init__(self) -> None:
        self.stack: list[str] = []
        self._depths: defaultdict[str, list[int]] = defaultdict(list)

    def open(self, name: str) -> None:
        self._depths[name].append(len(self.stack))
        self.stack.append(name)

    def close(self, names: tuple[str, ...], containers: tuple[str, ...] = ()) -> Iterator[EndTag]:
        """Ends the innermost of `names` and all inside it, unless one of `containers` is inside it."""
        depth = self._find_depth(names)
        if depth > self._find_depth(containers):
            while len(self.stack) > depth:
                self._depths[self.stack[-1]].pop()
                yield EndTag(self.stack.pop())

    def _find_depth(self, names: tuple[str, ...]) -> int:
        depth = -1
        for name in names:
            if depths := self._depths.get(name):
                depth = max(depth, depths[-1])
        return depth
