"""ParlAI's two text formats: `text:...<tab>labels:...` fields, and numbered lines as in ConvAI2."""

import re
from collections.abc import Iterator
from typing import Any

from redraft.conversations.source import Source, Transcript

FIELD = re.compile(r"(?:^|\t)(?:text|labels|eval_labels):")
NUMBERED = re.compile(r"\s*(\d{1,9})[ \xa0](.*)")

_FIELD_NAME = "(text|labels|eval_labels|label_candidates|episode_done|reward)"
_SPACES_BEFORE_FIELD = re.compile(rf"(?<![ \xa0])[ \xa0]{{2,}}+(?={_FIELD_NAME}:)")  # an editor expanded the tab
_FIELD_IN_VALUE = re.compile(rf"(?:\b|\\t){_FIELD_NAME}:")
_EXPANDED_TAB = re.compile(r"\S[ \xa0]{3,}+\S")
_PERSONAS = {"your persona:": "persona", "partner's persona:": "partner_persona"}
_SILENCE = ("__SILENCE__", "<SILENCE>")


def read_parlai(source: Source) -> Iterator[Transcript]:
    is_numbered = NUMBERED.match(source.head)
    source.report.format = "ParlAI numbered lines" if is_numbered else "ParlAI fields"
    episode = None
    for line, starts, text, label, candidates in numbered_lines(source) if is_numbered else _fields(source):
        if is_numbered and not label and _EXPANDED_TAB.search(text):
            source.reject("expected a tab between the message and its reply, and found spaces", line)
            continue
        if starts or episode is None:
            if episode:
                yield episode
            episode = Transcript(line, {"messages": [], "persona": [], "partner_persona": []})
        _add_exchange(episode.fields, _unescaped(text), _unescaped(label.partition("|")[0]))
        if label.strip() and candidates.strip():
            episode.fields["messages"][-1]["candidates"] = list(map(_unescaped, candidates.split("|")))
    if episode:
        yield episode


def numbered_lines(source: Source) -> Iterator[tuple[int, bool, str, str, str]]:
    """Each line, whether it starts an episode, its text, its labels and its candidates. Rewards are left out."""
    for number, line in source.filled_lines():
        if match := NUMBERED.match(line):
            text, label, _, candidates, *_ = f"{match[2]}\t\t\t".split("\t")
            yield number, int(match[1]) == 1, text, label, candidates
        else:
            source.reject("expected a line that starts with its number", number)


def _fields(source: Source) -> Iterator[tuple[int, bool, str, str, str]]:
    starts = True
    for number, line in source.filled_lines():
        if not FIELD.search(line.strip()):
            source.reject("expected `text:` and `labels:` fields, separated by tabs", number)
            continue
        fields = _split_fields(line)
        if _find_embedded_field(fields):
            fields = _split_fields(_SPACES_BEFORE_FIELD.sub("\t", line))
        if name := _find_embedded_field(fields):
            source.reject(f"expected a tab before `{name}:`", number)
            continue
        episode_done = fields.get("episode_done", "").strip().lower()
        if episode_done not in ("true", "1", "false", "0", ""):
            source.reject(f"expected True or False after `episode_done:`, and found {episode_done[:40]!r}", number)
            starts = True
            continue
        labels = fields.get("labels") or fields.get("eval_labels", "")
        yield number, starts, fields.get("text", ""), labels, fields.get("label_candidates", "")
        starts = episode_done in ("true", "1")


def _split_fields(line: str) -> dict[str, str]:
    return {name.strip(): value for name, _, value in (part.partition(":") for part in line.split("\t"))}


def _find_embedded_field(fields: dict[str, str]) -> str | None:
    """A field that the line lacks, and whose name is inside the value of another."""
    names = (name for value in fields.values() for name in _FIELD_IN_VALUE.findall(value))
    return next((name for name in names if name not in fields and name != "reward"), None)


def _add_exchange(episode: dict[str, Any], text: str, label: str) -> None:
    said = []
    for line in text.split("\n"):
        prefix = next((prefix for prefix in _PERSONAS if line.replace("\xa0", " ").startswith(prefix)), None)
        if prefix:
            episode[_PERSONAS[prefix]].append(line[len(prefix) :].strip())
        elif line.strip() not in _SILENCE:
            said.append(line)
    exchange = (("user", "\n".join(said).strip()), ("assistant", label))
    episode["messages"] += [{"role": role, "content": content} for role, content in exchange if content]


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t").replace("__PIPE__", "|").strip()
