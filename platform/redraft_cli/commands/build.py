import click

from redraft_cli.build_options import BuildRequest, build_options


@click.command()
@build_options
def build(request: BuildRequest) -> None:
    """Learn a model from logs, an FAQ, or both.

    KEY=VALUE overrides the config, as in generator=none, index=opensearch or train.minutes=5. A build that was killed
    goes on from its last stage when it is run again.
    """
    from redraft.conf.compose import compose_config

    config = compose_config(request.overrides)

    from redraft.building.build import build_model
    from redraft_actors.compute import open_compute

    with open_compute(config.train, request.address) as compute:
        request.announce(build_model(request.inputs(), request.out, config, compute, request.storage))
