"""Times a search, and then a separate build of each config that it tried.

python benchmarks/search.py SPACE LOGS --work FOLDER [--trials N] [KEY=VALUE...]
"""

import argparse
import json
from pathlib import Path

from build import timed

from redraft.tuning.space import Space

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("space")
parser.add_argument("logs")
parser.add_argument("--work", type=Path, required=True)
parser.add_argument("--trials", type=int, default=12)
arguments, overrides = parser.parse_known_args()

out = arguments.work / "searched"
search = timed("tune", arguments.space, arguments.logs, "--out", out, "--trials", arguments.trials, *overrides)
space, trials = Space.read(arguments.space, overrides), json.loads(out.with_suffix(".tune.json").read_text())["trials"]
builds = sum(
    timed("build", arguments.logs, "--out", arguments.work / "built", *space.overrides_at(trial["settings"])).minutes
    for trial in trials
)
distinct = len({json.dumps(trial["settings"]) for trial in trials})
print(
    f"The search, of {distinct} distinct configs: {search.minutes} minutes. {len(trials)} builds: {builds:.1f} minutes."
)
