import click

from redraft.errors import ConfigError
from redraft_cli.state_option import state_option


@click.command()
@click.argument("model")
@click.argument("overrides", nargs=-1, metavar="[KEY=VALUE...]")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs REDRAFT_API_KEY.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--address", metavar="HOST:PORT", help="Of a Ray cluster, or auto: roll MODEL out there, and return.")
@state_option
def serve(model: str, overrides: tuple[str, ...], host: str, port: int, address: str | None, state: str | None) -> None:
    """Answer over HTTP, on Ray Serve, until interrupted.

    SIGHUP rolls out whatever model is at MODEL by then, with no failed request. KEY=VALUE sets serve, index and answer
    settings, as in serve.topology=split.
    """
    if address and not state:
        raise ConfigError("--address needs --state: a place that every node can reach, and that outlives the model.")

    from redraft.state.location import resolve_state
    from redraft.storage.files import ModelFiles
    from redraft_cli.serving import serve_here, serve_on_cluster

    state = resolve_state(model, ModelFiles(model).manifest.state, state).uri
    if address:
        serve_on_cluster(model, state, overrides, host, port, address)
    else:
        serve_here(model, state, overrides, host, port)
