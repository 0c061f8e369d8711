"""HTML bodies as the text that their reader saw."""

import html
import re

from redraft.conversations.cleaning.html_tokens import EndTag, StartTag, decode_entities, tokenize_html

_BLOCKS = "p|div|ul|ol|li|table|tr|blockquote|pre|h[1-6]|html|body"
_IS_HTML = re.compile(rf"</(?:{_BLOCKS}|a|b|i|u|em|strong|span|font|code)>|<br ?/?>|^<p>|<img\s+\w+=", re.IGNORECASE)
_HAS_LAYOUT = re.compile(rf"<(?:{_BLOCKS}|br)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[0-9a-fA-F]{2,5});")
_SPACE = re.compile(r"\s+")
_LINE_EDGE = re.compile(r" ?\n ?")
_BLANK_LINES = re.compile(r"\n{3,}")

# What mail programs and helpdesks wrap quotes, signatures and unseen text in.
_QUOTE_CLASSES = {"gmail_quote", "gmail_attr", "yahoo_quoted", "moz-cite-prefix", "freshdesk_quote", "quoted-text"}
_NOT_DISPLAYED = re.compile("display: ?none")
_QUOTE_STARTS = ("divRplyFwdMsg", "appendonsend")  # Outlook puts the quoted thread after these, not in them
_BREAKS = dict.fromkeys(("p", "ul", "ol", "table", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"), 2)
_BREAKS |= dict.fromkeys(("div", "li", "tr", "section", "footer", "dt", "dd"), 1)


def plain_text(text: str) -> str:
    """Text that only mentions a tag, or has `<ana@x.org>` in it, is not taken for HTML."""
    if "&lt;/" in text and "<" not in text:  # the export escaped its HTML
        text = decode_entities(text)
    if "<" in text and _IS_HTML.search(text):
        return _render(text if _HAS_LAYOUT.search(text) else _BLANK_LINES.sub("\n\n", text).replace("\n", "<br>"))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _render(markup: str) -> str:
    page = _Page()
    omitted_depth = 0  # the number of open elements from the outermost omitted one inward
    for token in tokenize_html(markup):
        if isinstance(token, StartTag):
            if omitted_depth or _is_omitted(token):
                omitted_depth += 1
            elif token.attributes.get("id") in _QUOTE_STARTS:
                break
            else:
                page.start_element(token)
        elif omitted_depth:
            omitted_depth -= isinstance(token, EndTag)
        elif isinstance(token, EndTag):
            page.end_element(token.name)
        else:
            page.write_text(token)
    return _BLANK_LINES.sub("\n\n", _LINE_EDGE.sub("\n", "".join(page.parts))).strip()


def _is_omitted(tag: StartTag) -> bool:
    if tag.name in ("blockquote", "template", "xml") or "hidden" in tag.attributes:
        return True
    classes, element_id, style = (tag.attributes.get(name, "") for name in ("class", "id", "style"))
    is_signature = "signature" in classes or "signature" in element_id.lower()
    return is_signature or not _QUOTE_CLASSES.isdisjoint(classes.split()) or bool(_NOT_DISPLAYED.search(style))


def _format_link_target(target: str, label: str) -> str:
    """A link's target, unless its text already shows it: "see this page" is no answer without it."""
    is_shown = not label or ("." in label and label.rstrip("/") in target)
    return f" ({target})" if target.startswith(("http://", "https://")) and not is_shown else ""


class _Page:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self._breaks = 2  # line breaks at the end of the text so far
        self._bullet = ""
        self._item_counts: list[int | None] = []  # one for each open list; None if it is not numbered
        self._preformatted_depth = 0
        self._link_target = ""
        self._link_texts: list[str] = []  # since the last link started; links do not nest

    def start_element(self, tag: StartTag) -> None:
        if tag.name in _BREAKS:
            self.end_line(_BREAKS[tag.name])
        if tag.name == "br":
            self.write("\n")
        elif tag.name in ("ul", "ol"):
            self._item_counts.append(0 if tag.name == "ol" else None)
        elif tag.name == "li":
            self._start_item()
        elif tag.name == "a":
            self._link_target, self._link_texts = tag.attributes.get("href", ""), []
        elif tag.name == "pre":
            self._preformatted_depth += 1

    def end_element(self, name: str) -> None:
        if name in _BREAKS:
            self.end_line(_BREAKS[name])
        if name in ("ul", "ol"):
            self._item_counts.pop()
        elif name in ("td", "th"):
            self.write(" ")
        elif name == "a":
            self.write(_format_link_target(self._link_target, "".join(self._link_texts).strip()))
        elif name == "pre":
            self._preformatted_depth -= 1

    def write_text(self, text: str) -> None:
        self._link_texts.append(text)
        self.write(text.replace("\r\n", "\n") if self._preformatted_depth else _SPACE.sub(" ", text))

    def write(self, text: str) -> None:
        if text == "\n":
            self._breaks += 1
        elif text.strip():
            text, self._bullet, self._breaks = self._bullet + (text.lstrip() if self._breaks else text), "", 0
        elif self._breaks:
            return
        self.parts.append(text)

    def end_line(self, breaks: int) -> None:
        self.parts.append("\n" * (breaks - self._breaks))
        self._breaks = max(breaks, self._breaks)

    def _start_item(self) -> None:
        self._bullet = "- "
        if self._item_counts and (item_count := self._item_counts[-1]) is not None:
            self._item_counts[-1] = item_count + 1
            self._bullet = f"{item_count + 1}. "
