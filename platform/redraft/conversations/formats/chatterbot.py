"""ChatterBot's YAML: `conversations` are lists of statements, and `categories` become tags."""

from collections.abc import Iterator

import yaml

from redraft.conversations.limits import MAX_NESTING, TOO_DEEP
from redraft.conversations.source import Source, Transcript, alternating


def read_chatterbot(source: Source) -> Iterator[Transcript]:
    source.report.format = "ChatterBot YAML"
    sections = _sections(source)
    if not isinstance(sections.get("conversations"), yaml.SequenceNode):
        raise source.error("expected `conversations`, a list of lists of statements")
    tags = _texts(sections["categories"]) if "categories" in sections else None
    for node in sections["conversations"].value:
        line = node.start_mark.line + 1
        if isinstance(node, yaml.SequenceNode) and (texts := _texts(node)) is not None:
            yield Transcript(line, {"messages": alternating(texts), "tags": tags})
        else:
            source.reject("expected a list of statements; put quotes around one that has a colon", line)


def _sections(source: Source) -> dict[str, yaml.Node]:
    """Nodes, not values: they keep their lines, and `No` or `007` stays text."""
    with source.open_text() as file:
        text = file.read()
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):  # composing recurses in C, so the depth is checked first
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise source.error(TOO_DEEP)
        root = yaml.compose(text, yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise source.error(f"invalid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(root, yaml.MappingNode):
        return {}
    return {name.value.lower(): node for name, node in root.value if isinstance(name, yaml.ScalarNode)}


def _texts(node: yaml.Node) -> list[str] | None:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return [item.value for item in items] if all(isinstance(item, yaml.ScalarNode) for item in items) else None
