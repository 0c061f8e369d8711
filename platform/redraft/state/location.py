"""Resolves which state a model uses. `MODEL.state` is a state, or a link to the one that its deployment shares."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from redraft.errors import StorageError
from redraft.state.journal import Journal
from redraft.storage.files import StateReference
from redraft.storage.places import Place, get_sibling_uri

STATE_SUFFIX = ".state"

_PUBLIC_URI_OPTIONS = ("endpoint_override", "region", "scheme")  # any other may be a credential
_MAX_LINK_DEPTH = 8


class StateLocation(NamedTuple):
    """Where a state is, with links followed."""

    uri: str
    is_explicit: bool = False  # whether `--state` chose it, in this command or when the model was written


def get_default_state_uri(model: str | Path) -> str:
    """`MODEL.state`. A link at `model` is not followed, so the state stays when that link moves to another model."""
    if "://" in str(model):
        path, mark, options = str(model).partition("?")
        return f"{path.rstrip('/')}{STATE_SUFFIX}{mark}{options}"
    return os.path.abspath(model) + STATE_SUFFIX  # noqa: PTH100


def follow_links(state: str | Path) -> str:
    """A link is a symbolic link or, to or from an object store, a file that holds its target's location."""
    uri = str(state)
    for _ in range(_MAX_LINK_DEPTH):
        place = Place.at(uri)
        if place.is_file():
            with place.naming_failures("read"):
                target = place.read_bytes().decode(errors="replace").strip()
            if not target or not target.isprintable():
                break
            uri = target if "/" in target else get_sibling_uri(uri, target)
        elif not place.exists() and (uri != str(state) or Path(uri).is_symlink()):
            raise StorageError(
                f"{Place.at(state)} is a link to {place.path if place.is_local else place}, which does not exist; "
                "restore that state, or give its new location with --state"
            )
        else:
            return os.path.realpath(place.path) if place.is_local else uri
    raise StorageError(f"{Place.at(state)} is neither a state directory nor a link to one")


def check_state_exists(state: str | Path) -> None:
    """For a location that the user gave: a mistyped one would otherwise answer with nothing forgotten."""
    if not Place.at(follow_links(state)).exists():
        raise StorageError(f"the state {Place.at(state)} does not exist; check --state. Only a build creates a state")


def create_state(state: str, reference: StateReference | None) -> None:
    """For a deployment's first model, if that was built elsewhere. The state that the model was built with has been
    lost if it is missing, so that one is not created."""
    uri = follow_links(state)
    if not Place.at(uri).exists() and not (reference and reference.uri == get_public_uri(uri)):
        Journal(uri).get_or_create_key()


def resolve_state(model: str | Path, reference: StateReference | None, state: str | Path | None) -> StateLocation:
    """`state` if given; else the one that `model` was explicitly written with; else `MODEL.state`."""
    default = get_default_state_uri(model)
    if state:
        return StateLocation(follow_links(state), is_explicit=True)
    if reference and reference.is_explicit:
        return StateLocation(_resolve_explicit_state(default, reference), is_explicit=True)
    if Path(model).is_symlink() and not os.path.lexists(default):
        uri = resolve_state(os.path.realpath(model), reference, None).uri
        if Place.at(uri).exists():
            with suppress(StorageError):  # in a read-only directory, `uri` is found in this way each time
                link_state(model, uri)
            return StateLocation(uri)
    return StateLocation(follow_links(default))


def _resolve_explicit_state(default: str, reference: StateReference) -> str:
    uri = follow_links(default)
    if get_public_uri(uri) == reference.uri and Place.at(uri).exists():
        return uri
    if Place.at(reference.uri).exists():
        check_no_changes_lost(uri, reference.uri)
        return follow_links(reference.uri)
    if reference.key_name in Journal(uri).list_key_names():  # the state was moved along with the model
        return uri
    raise StorageError(
        f"the model was built with --state {reference.uri}, which does not exist; give its new location with --state"
    )


def check_no_changes_lost(unused_uri: str, used_uri: str) -> None:
    if Journal(unused_uri).list_team_changes() - Journal(used_uri).list_team_changes():
        raise StorageError(
            f"the state {Place.at(unused_uri)} has changes that {Place.at(used_uri)} lacks; copy its files there, "
            "or choose one with --state"
        )


def link_state(model: str | Path, uri: str) -> bool:
    """Makes `MODEL.state` lead to the state at `uri`. False if it is another state's directory, which is kept."""
    link_uri = get_default_state_uri(model)
    link, target = Place.at(link_uri), Place.at(uri)
    with suppress(StorageError):  # a broken link is replaced
        if follow_links(link_uri) == uri:
            return True
    path = Path(link_uri if "://" not in link_uri else link.path)
    with link.naming_failures("write"):
        if link.is_local and (path.is_symlink() or path.is_file()):
            path.unlink()
        elif link.exists() and not link.is_file():
            return False
        if link.is_local and target.is_local:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(os.path.relpath(target.path, path.parent.resolve()))  # relative, so both can be moved
        else:
            is_sibling = get_sibling_uri(link_uri, target.name) == uri
            Place.at(link_uri).write_bytes((target.name if is_sibling else get_public_uri(uri)).encode(), durable=True)
    return True


def attach_state(model: str | Path, location: StateLocation, key_name: str) -> StateReference:
    """Links `MODEL.state`, and returns what the model's manifest records."""
    is_linked = link_state(model, location.uri)
    default = get_default_state_uri(model)
    is_default = location.uri == default or (is_linked and not Path(default).is_symlink() and Path(default).is_dir())
    is_explicit = not is_default and (location.is_explicit or not is_linked)
    return StateReference(uri=get_public_uri(location.uri), key_name=key_name, is_explicit=is_explicit)


def get_public_uri(uri: str) -> str:
    """Without credentials."""
    if "://" not in uri:
        return uri
    options = urlencode([option for option in parse_qsl(urlsplit(uri).query) if option[0] in _PUBLIC_URI_OPTIONS])
    return f"{Place.at(uri)}?{options}".removesuffix("?")
