import click

from redraft.errors import ConfigError
from redraft_cli.build_options import BuildRequest, build_options

_TRIALS = 12


@click.command()
@click.argument("name", metavar="SPACE")
@click.option("--trials", type=click.IntRange(1), help=f"How many to try. [default: {_TRIALS}, without --minutes]")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="For the trials, after the work they share.")
@click.option("--max-latency", type=click.FloatRange(0, min_open=True), metavar="MS", help="For the median reply.")
@build_options
def tune(
    name: str, trials: int | None, minutes: float | None, max_latency: float | None, request: BuildRequest
) -> None:
    """Search for the config with the best replies, and build it.

    SPACE is jaccard, k, ranker, decoding, persona, joint, or a YAML file. KEY=VALUE fixes a setting. The results are
    also written to MODEL.tune.html and MODEL.tune.json. A search that was killed goes on when it is run again.
    """
    from redraft.tuning.space import Space

    space = Space.read(name, request.overrides)
    space.probes()
    config, inputs = space.config_at({}), request.inputs()
    if not inputs.files:
        raise ConfigError("a search needs logs, whose replies it is scored against")

    from redraft.building.build import building, finish
    from redraft.storage.places import Place
    from redraft.tuning.report import best_overrides, report_json, report_page, table_of
    from redraft.tuning.study import Study
    from redraft_actors.compute import RayCompute, open_compute
    from redraft_cli.scores import print_table

    with open_compute(config.train, request.address) as compute:
        if not isinstance(compute, RayCompute):
            raise ConfigError("a search runs on Ray Tune, so it needs train.ray=true.")
        with building(inputs, request.out, config, compute, request.storage) as base:
            study, room = Study.prepare(space, base, max_latency), compute.room()
            from redraft_actors.tune import run_search

            journal = run_search(study, room, trials or (None if minutes else _TRIALS), minutes)
            print_table(table_of(journal, study.space))
            click.echo(f"Best: {best_overrides(journal, study.space)}")
            out, turns = Place.at(request.out), len(base.groundwork().validation)
            out.beside(".tune.json").write_bytes(report_json(journal, study.space).encode())
            out.beside(".tune.html").write_bytes(report_page(journal, study.space, out.name, turns).encode())
            request.announce(finish(study.foundation_at(journal.best().point), request.out))
            click.echo(f"The charts are in {out.beside('.tune.html')}.")
