"""Renders a page that has no script and nothing to fetch."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from redraft.pages import charts

_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1]), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_PAGES.globals["frame"] = charts


def render(template: str, **values: object) -> str:
    """`template` is a path within the library."""
    return _PAGES.get_template(template).render(values)
