"""The option that says where the state is."""

from functools import partial

import click


def _check_state(_context: click.Context, _parameter: click.Parameter, state: str | None) -> str | None:
    if state:
        from redraft.state.location import check_state_exists  # pyarrow is slow to import

        check_state_exists(state)
    return state


_make_option = partial(click.option, "--state", envvar="REDRAFT_STATE", metavar="URI")
_HELP = "What was taught, added and forgotten."

state_option = _make_option(callback=_check_state, help=f"{_HELP} It must exist. [default: MODEL.state]")
build_state_option = _make_option(
    help=f"{_HELP} It is created if need be. [default: MODEL.state, or that of an earlier model of these inputs]"
)
