"""Writers that are killed, or that run at once."""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

import redraft
from redraft.pipeline.curator import Curator
from redraft.state import teaching
from redraft.state.requests import Forget
from redraft.storage.model import ModelDirectory
from redraft.storage.places import Place
from support.state import PRIVATE_QUESTION, list_suggestions, read_files

QUESTIONS = ["Do you sell kites?", "Do you sell drums?", "Do you have a showroom?", PRIVATE_QUESTION]


def run_until_write(write_index, action, monkeypatch):
    """Interrupts `action` before that write or removal, counted from 0. Returns whether it finished."""
    indexes = count()

    def wrap_method(method):
        def interrupt_or_call(*arguments, **options):
            if next(indexes) == write_index:
                raise KeyboardInterrupt
            method(*arguments, **options)

        return interrupt_or_call

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        for name in ("write_bytes", "remove"):
            patch.setattr(Place, name, wrap_method(getattr(Place, name)))
        action()
        return True
    return False


def collect_suggestions(model):
    return [list_suggestions(model, question) for question in QUESTIONS]


@pytest.mark.parametrize("field", ["text", "id", "customer"])
def test_interrupted_forget_is_all_or_nothing_for_every_process(deployed_model, monkeypatch, field):
    with monkeypatch.context() as patch:  # as concurrent writers may leave them
        patch.setattr(teaching, "remove_inactive_lessons", lambda _: None)
        deployed_model.teach(QUESTIONS[1], "Ring 555-0142 about drums.")
        deployed_model.teach(QUESTIONS[0], "A replaced lesson.")
        lesson = deployed_model.teach(QUESTIONS[0], "Ring 555-0142 about kites.")
    request = Forget(**{field: {"text": "555-0142", "id": lesson.id, "customer": "uma"}[field]})
    before, outcomes = collect_suggestions(deployed_model), []
    for write_index in range(10):
        state = shutil.copytree("model.state", f"state-{write_index}")
        running = redraft.load("model", ["answer.suggestions=40"], state=state)
        curator = Curator(ModelDirectory("model", state=state))
        is_finished = run_until_write(write_index, lambda: curator.forget(request), monkeypatch)  # noqa: B023
        outcomes.append(collect_suggestions(running))
        assert outcomes[-1] == collect_suggestions(redraft.load("model", ["answer.suggestions=40"], state=state))
        curator.forget(request)
        assert "replaced lesson" not in str(read_files(state))
        if is_finished:
            break
    assert is_finished
    assert outcomes == [before, *[outcomes[-1]] * write_index]
    assert (outcomes[-1] != before, write_index >= 2) == (True, True)


def test_concurrent_lessons_for_one_question_leave_one(deployment, monkeypatch):
    curator, write_bytes = Curator(ModelDirectory("model")), Place.write_bytes

    def teach_then_write(*arguments, **options):
        monkeypatch.setattr(Place, "write_bytes", write_bytes)
        curator.teach("do you sell kites", "Only in autumn.")
        write_bytes(*arguments, **options)

    monkeypatch.setattr(Place, "write_bytes", teach_then_write)
    curator.teach("Do you sell kites?", "Only in spring.")
    assert len(curator.taught()) == len(list(Path("model.state").glob("*.taught.json"))) == 1
    assert not run_until_write(1, lambda: curator.teach("Do you sell kites?", "All year."), monkeypatch)
    assert [lesson.say for lesson in curator.taught()] == ["All year."]
