"""Trains generators under one budget, and scores each alone on plain BM25's prototypes.

    python benchmarks/generators.py DATA_FOLDER STUDY... --work FOLDER

studies.yaml lists the studies. Each finished row is kept in the work folder, so a second run goes on from there, and
several runs, each with --rows of its own, can share one folder.
"""

import argparse
import json
import pickle
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

import redraft
from redraft.building.examples import Example, make_examples
from redraft.building.generators import GeneratorTrainer
from redraft.building.holdout import oldest_first
from redraft.building.memory import train_memory
from redraft.conf.compose import compose_config
from redraft.conf.schema import Config
from redraft.conversations.reading import read_conversations
from redraft.conversations.source import text_source
from redraft.evaluation.alone import Alone, plain_bm25
from redraft.evaluation.bound import perplexity_bound
from redraft.evaluation.cases import Case, sample_cases
from redraft.evaluation.hits import Contest
from redraft.evaluation.scoring import Scorer, TermLists
from redraft.evaluation.terms import as_terms
from redraft.models.drafting import Drafter
from redraft.models.neural_editor import NeuralEditor
from redraft.persona.recall import Recall
from redraft.process import settle_process
from redraft.slots.guard import Guard
from redraft.slots.template import parse_template
from redraft.storage.places import Place
from redraft.training.job import Checkpoint, Job, Validation
from redraft.training.loop import Run, choose_device

PROTOTYPE = "BM25's first"


def load_or_compute(path: Place, compute: Callable[[], Any]) -> Any:
    """Cache the result as a pickle. The benchmark's corpora are public, and its work directory is trusted."""
    if path.is_file():
        return pickle.loads(path.read_bytes())
    result = compute()
    path.write_bytes(pickle.dumps(result))
    return result


class Study:
    def __init__(self, plan: dict[str, Any], data: Path, work: Path) -> None:
        self.plan, self.data, self.work = plan, data, work
        self.speeds: list[Validation] = []
        self.cases: dict[str, list[Case]] = {}
        if not (work / "base").exists():
            redraft.build(
                data / plan["train"],
                work / "base",
                ["generator=none", "memory=none", "holdout.max_replies=300", "scrub.public_logs=true"],
            )
        self.base = redraft.load(work / "base")

    def examples(self) -> list[Example]:
        conversations = oldest_first(read_conversations([self.data / self.plan["train"]]))
        return make_examples(conversations, self.base.directory.config.scrub)[1]

    @cached_property
    def trainer(self) -> GeneratorTrainer:
        examples = load_or_compute(Place.at(self.work / "examples.pickle"), self.examples)
        trainer = GeneratorTrainer(examples, plain_bm25(self.base.retriever.search), compose_config())

        def find_prototypes() -> object:
            for row in self.plan["rows"].values():
                if row[0] != "neural_editor":
                    trainer.prototypes.supply(settings_of(row))
            return trainer.prototypes.found

        trainer.prototypes.found = load_or_compute(Place.at(self.work / "prototypes.pickle"), find_prototypes)
        settle_process()
        return trainer

    def train_on_cpu_time(self, job: Job, on_validation: Callable[[Validation], None]) -> Checkpoint:
        """A busy machine then changes how long a row takes, and not what it learns."""
        checkpoint = Run(replace(job, clock=time.process_time), choose_device(job.train.device)).finish(on_validation)
        self.speeds.append(checkpoint.validation)
        return checkpoint

    @cached_property
    def tests(self) -> dict[str, tuple[Alone, Scorer]]:
        directory, entities, tests = self.base.directory, set(), {}
        if "entities" in self.plan:
            with text_source(self.data / self.plan["entities"]) as source:
                lines = [line.replace("\t", " ") for _, line in source.filled_lines()]
            # bAbI's knowledge base has lines of `number subject R_field value`.
            entities = as_terms(term for line in lines for term in (line.split()[1::2] if " R_" in line else [line]))
        for name, path in self.plan["test"].items():
            sample = sample_cases(read_conversations([self.data / path]), self.plan.get("limit", 10**6))
            alone = Alone(sample.cases, self.base.retriever.search, directory.chooser, Guard(directory.rules))
            stored = {pair.reply_terms for pair in directory.pairs}
            self.cases[name] = sample.cases
            tests[name] = alone, Scorer(sample, stored, {}, TermLists(entities))
        return tests

    def run(self, name: str, minutes: float) -> dict[str, Any]:
        if name == PROTOTYPE:
            return {test: scorer.scores(a.prototypes(), {}).model_dump() for test, (a, scorer) in self.tests.items()}

        if name in self.plan.get("memories", {}):
            return self.hits_of_memory(compose_config(self.plan["memories"][name]), minutes)

        def train() -> tuple[Drafter | None, Validation]:
            self.speeds.clear()
            settings = settings_of(self.plan["rows"][name])
            return self.trainer.train(name, settings, minutes, self.train_on_cpu_time), self.speeds[0]

        drafter, speed = load_or_compute(Place.at(self.work / f"{name}.pickle"), train)
        versions = {"": replace(drafter, mmi=None), ", MMI": drafter} if drafter.mmi else {"": drafter}
        return {
            test + suffix: self.score(version, *parts) | speed._asdict()
            for test, parts in self.tests.items()
            for suffix, version in versions.items()
        }

    def hits_of_memory(self, config: Config, minutes: float) -> dict[str, Any]:
        memory = train_memory(self.trainer.examples, config.memory, config, self.train_on_cpu_time, minutes)
        recall, scores = Recall(memory, self.base.directory.pairs), {}
        for test, (alone, _) in self.tests.items():
            founds = [replace(f, recalled=recall(f.situation, f.scene.voice, (), ())[0]) for f in alone.founds]
            hits = Contest(self.cases[test], founds, Guard(self.base.directory.rules)).of_memory(memory)
            scores[test] = {"hits_at_1": hits.value, "intervals": {}}
        return scores

    def score(self, drafter: Drafter, alone: Alone, scorer: Scorer) -> dict[str, Any]:
        outputs, measures = alone.generated(drafter)
        extra = {}
        if isinstance(drafter.model, NeuralEditor):
            stored = [parse_template(pair.template) for pair in self.base.directory.pairs]
            logged = [reply.template for reply in alone.logged]
            extra = perplexity_bound(drafter.model, drafter.vocabulary, stored, logged).model_dump()
        elif "perplexity" in self.plan["columns"]:
            measures["perplexity"] = alone.perplexity(drafter)
        return scorer.scores(outputs, measures).model_dump() | extra


def settings_of(row: list[str]) -> Any:
    name, *overrides = row
    return compose_config([f"generator={name}", *(f"generator.{name}.{one}" for one in overrides)]).generator[name]


def rows_of(plan: dict[str, Any]) -> list[str]:
    return [PROTOTYPE, *plan["rows"], *plan.get("memories", {})]


def print_table(plan: dict[str, Any], work: Path) -> None:
    columns = [*plan["columns"], "examples_per_second"]
    print("| | test |", " | ".join(columns), "| interval of the first |\n" + "|---" * (len(columns) + 3) + "|")
    for name in rows_of(plan):
        path = work / f"{name}.json"
        for test, scores in json.loads(path.read_text()).items() if path.exists() else ():
            cells = ["" if scores.get(column) is None else f"{scores[column]:.1f}" for column in columns]
            print(f"| {name} | {test} |", " | ".join(cells), f"| {scores['intervals'].get(columns[0], '')} |")


def main() -> None:
    plans = yaml.safe_load(Path(__file__).with_name("studies.yaml").read_text())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("studies", nargs="+", choices=plans)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--rows", nargs="*", help="only these")
    parser.add_argument("--minutes", type=float, help="another budget than the study's")
    arguments = parser.parse_args()
    settle_process()
    for title in arguments.studies:
        plan = plans[title]
        work = arguments.work / plan.get("folder", title)
        work.mkdir(parents=True, exist_ok=True)
        study = Study(plan, arguments.data, work)
        for name in arguments.rows or rows_of(plan):
            if not (work / f"{name}.json").exists():
                (work / f"{name}.json").write_text(json.dumps(study.run(name, arguments.minutes or plan["minutes"])))
        print(f"\n{title}")
        print_table(plan, work)


if __name__ == "__main__":
    main()
