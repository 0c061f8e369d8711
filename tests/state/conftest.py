import shutil

import pytest

import redraft
from support.logs import SAMPLE, read_lines, write_lines
from support.state import BUILD_OVERRIDES, FAQ_ENTRIES, PRIVATE_CONVERSATION, RECORDS


@pytest.fixture(scope="session")
def deployment_template(tmp_path_factory):
    """A directory with logs, an FAQ, a knowledge base, their model and its state. Tests change only a copy."""
    directory = tmp_path_factory.mktemp("deployment")
    redraft.build(
        write_lines(directory / "logs.jsonl", [*read_lines(SAMPLE)[1::3], PRIVATE_CONVERSATION]),
        directory / "model",
        BUILD_OVERRIDES,
        faq=[write_lines(directory / "faq.jsonl", FAQ_ENTRIES)],
        facts=write_lines(directory / "facts.jsonl", RECORDS),
        facts_owner="owner",
    )
    return directory


@pytest.fixture
def deployment(deployment_template, tmp_path, monkeypatch):
    directory = shutil.copytree(deployment_template, tmp_path / "deployment")
    monkeypatch.chdir(directory)
    return directory


@pytest.fixture
def deployed_model(deployment):
    return redraft.load(deployment / "model", ["answer.suggestions=40"])
