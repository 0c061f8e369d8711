"""Teaching, adding and forgetting, through the library and the commands."""

import json
import shutil

import pyarrow.parquet
import pytest

import redraft
from redraft.models.drafting import Draft
from redraft.pipeline.curator import Curator
from redraft.slots.template import Template
from redraft.state.location import get_default_state_uri
from redraft.storage.places import Place
from support.logs import PROMPTS, SAMPLE, parsed, read_lines, run, talk, write_lines

ARRIVAL, RETURNS, PASSWORD = read_lines(PROMPTS)[:3]
WIDE = ["answer.suggestions=40"]
SECRET = "I am sorry about your surgery, and I trust that the blanket keeps you warm."
TOLD = talk("I want to return the blanket after my surgery.", SECRET, id="c-told", customer="Uma")
FAQ = talk("Do you have a showroom?", "We have no showroom, only the website.")


def texts(model, prompt):
    return [suggestion.text for suggestion in model.reply(prompt).suggestions]


def build(folder, out, **options):
    logs = write_lines(folder / "logs.jsonl", [*read_lines(SAMPLE)[::2], TOLD])
    overrides = ["generator=none", "scrub.public_logs=true"]  # so that `SECRET` is stored, and can be forgotten
    redraft.build(logs, out, overrides, faq=[write_lines(folder / "faq.jsonl", [FAQ])], **options)
    return out


def stored_text(folder):
    pairs = pyarrow.parquet.read_table(folder / "pairs.parquet").to_pylist()
    return f"{pairs} {(folder / 'faq.json').read_text()}"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("state")
    return build(folder, folder / "model")


@pytest.fixture
def path(built, tmp_path):
    return shutil.copytree(built, tmp_path / "model")


@pytest.fixture
def model(path):
    return redraft.load(path, WIDE)


@pytest.fixture
def other(model, path):
    """Another process's view of the same state, opened before any change."""
    return redraft.load(path, WIDE)


def asked(conversation):
    return {"messages": conversation["messages"][:1]}


def test_a_lesson_wins_at_once_for_its_question_and_near_wordings_and_no_other(model, other):
    before = other.reply(RETURNS)
    taught = model.teach("I forgot my password", "Use the Sign in with a link button.")
    for question in ("I forgot my password", "i FORGOT my password!!", "Hi, I have forgotten my password"):
        answer = other.reply(talk(question))
        assert (answer.reply, answer.suggestions[0].source.id) == (taught.say, taught.id)
    assert other.reply(RETURNS) == before


def test_the_newest_lesson_wins_even_over_the_faq_and_keeps_to_its_tags(model):
    model.teach("Do you have a showroom?", "It opens soon.")
    model.teach("do you have a showroom", "It is open now.")
    model.teach("Do you sell kites?", "Only in spring.", tags=["Outdoor"])
    assert model.reply(asked(FAQ)).reply == "It is open now."
    assert "It opens soon." not in texts(model, asked(FAQ))
    assert model.reply(talk("Do you sell kites?", tags=["outdoor"])).reply == "Only in spring."
    assert model.reply(talk("Do you sell kites?", tags=["indoor"])).reply is None


@pytest.mark.parametrize("say", ["Order 58342 is late.", "It comes with Redkite Couriers.", "It is {status}."])
def test_a_reply_about_one_conversation_is_not_taught_to_all(model, say):
    with pytest.raises(redraft.RedraftError, match=r"belongs to this conversation|blank"):
        Curator(model.directory).teach("Where is it?", say, written_for=parsed().model_validate(ARRIVAL))
    assert Curator(model.directory).taught() == []


@pytest.mark.parametrize(
    "way",
    [
        {"text": SECRET.upper()},
        {"text": "sorry about your surgery"},
        {"conversation": "c-told"},
        {"customer": " uma"},
        None,
    ],
)
def test_what_is_forgotten_comes_back_from_no_retrieval_generator_or_import(model, other, path, way):
    (told,) = [one for one in other.reply(asked(TOLD)).suggestions if one.text == SECRET]
    assert model.forget(**way or {"id": told.source.id}).logged == 1
    assert model.add([TOLD, {**TOLD, "id": "exported again", "customer": "u9"}]).added == 0
    for view in (other, redraft.load(path, WIDE)):
        assert "surgery" not in view.reply(asked(TOLD)).model_dump_json()
    (retrieved,) = other.retriever([parsed().model_validate(asked(TOLD))])
    drafts = [Draft(Template((text,)), "editor", retrieved.found.prototypes[0]) for text in (SECRET, "We can do that.")]
    offered = [one.text for one in other.reranker([retrieved], [[drafts]])[0].suggestions]
    assert (SECRET in offered, "We can do that." in offered) == (False, True)
    assert not any(
        word in file.read_text().lower() for file in path.with_suffix(".state").iterdir() for word in ("surgery", "uma")
    )


def test_it_stays_forgotten_after_a_rebuild_and_a_rollback(model, path, built, tmp_path):
    model.forget(customer="Uma")
    model.forget(text=FAQ["messages"][1]["content"])
    rebuilt = stored_text(build(tmp_path, path))
    assert ("keeps you warm" in rebuilt, "no showroom" in rebuilt) == (False, False)
    older = redraft.load(built, WIDE, state=get_default_state_uri(path))
    assert SECRET not in texts(older, asked(TOLD))
    assert "showroom" not in str(texts(older, asked(FAQ)))


def test_a_filled_reply_is_forgotten_with_any_values_and_a_short_one_only_whole(model):
    best = model.reply(ARRIVAL).suggestions[0]
    assert model.forget(text=best.text).logged > 0
    another = json.loads(json.dumps(ARRIVAL).replace("58342", "60118"))
    assert best.source.text not in [one.source.text for one in model.reply(another).suggestions]
    before = texts(model, PASSWORD)
    assert model.forget(text="your password", allow_missing=True).logged == 0
    assert texts(model, PASSWORD) == before


def test_forgetting_a_customer_leaves_the_replies_that_others_got_too(model):
    logged = read_lines(SAMPLE)[0]
    before = model.reply(asked(logged)).suggestions[0].text
    assert model.forget(conversation=logged["id"]).logged > 0
    assert before in texts(model, asked(logged))


def test_a_forgotten_lesson_leaves_the_state_and_can_be_taught_again(model, path):
    assert model.forget(id=model.teach("Do you sell kites?", "Only in spring.").id).taught == 1
    model.teach("Do you sell drums?", "Only in autumn.")
    assert model.forget(text="only in autumn").taught == 1
    assert not any("Only in" in file.read_text() for file in path.with_suffix(".state").iterdir())
    model.teach("Do you sell drums?", "Only in autumn.")
    assert model.reply(talk("Do you sell drums?")).reply == "Only in autumn."


def engravings():
    reply = "We engrave any cutting board for free; just add the words at checkout."
    questions = [
        "Can you engrave a cutting board?",
        "Do you engrave the cutting board?",
        "Could you engrave my cutting board?",
    ]
    names = ["Quillon", "Ysolde", "Thessaly"]
    return [
        talk(f"{question} I am {name}.", reply, customer=name, id=f"e{number}")
        for number, (question, name) in enumerate(zip(questions, names, strict=True))
    ]


@pytest.mark.parametrize("on_a_server", [False, True])
def test_added_logs_are_scrubbed_and_found_without_training(path, on_a_server, request):
    index = ["index=opensearch", f"index.url={request.getfixturevalue('opensearch_url')}"] if on_a_server else []
    model, other = (redraft.load(path, index) for _ in range(2))
    assert model.add([*engravings(), TOLD]).model_dump() == {"added": 3, "known": 1, "withheld": 0}
    assert model.add(engravings()).added == 0
    question = talk("Hello, can you engrave a cutting board?")
    assert other.reply(question).reply.startswith("We engrave any cutting board for free")
    assert not any("quillon" in file.read_text().lower() for file in path.with_suffix(".state").iterdir())


def test_purge_removes_the_rows_and_its_model_keeps_the_state(model, path, tmp_path):
    model.add(engravings())
    model.teach("Do you sell kites?", "Only in spring.")
    for way in ({"customer": "uma"}, {"text": "We have no showroom"}, {"text": "engrave any cutting board"}):
        model.forget(**way)
    result = run("purge", path, "--out", tmp_path / "purged")
    assert "without 4 logged and 1 FAQ replies" in result.stdout, result.stderr
    assert not any(word in stored_text(tmp_path / "purged") for word in ("keeps you warm", "showroom"))
    assert not any("checkout" in file.read_text() for file in tmp_path.glob("*.state/*.json"))
    purged = redraft.load(tmp_path / "purged", WIDE)
    assert purged.reply(talk("Do you sell kites?")).reply == "Only in spring."
    assert purged.reply(ARRIVAL).reply == model.reply(ARRIVAL).reply
    assert purged.forget(conversation=read_lines(SAMPLE)[0]["id"]).logged > 0


def test_the_commands(model, path, tmp_path):
    assert run("teach", f"{path}/", "--when", "Do you sell kites?", "--say", "Only in spring.").returncode == 0
    assert json.loads(run("teach", path, "--list").stdout)["say"] == "Only in spring."
    assert run("forget", path, "--customer", "uma").stdout.startswith("Forgot 1 logged")
    assert run("add", path, write_lines(tmp_path / "new.jsonl", engravings())).stdout.startswith("Added 3 replies")
    assert model.reply(talk("Do you sell kites?")).reply == "Only in spring."
    assert "not a Redraft model" in run("teach", tmp_path / "typo", "--when", "a", "--say", "b").stderr


@pytest.mark.parametrize(
    ("way", "cause"), [({}, "exactly one"), ({"text": " "}, "exactly one"), ({"id": "f00"}, "no reply")]
)
def test_a_forget_that_names_nothing_is_refused(model, way, cause):
    with pytest.raises(redraft.RedraftError, match=cause):
        model.forget(**way)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda file: file.write_text("{"), "damaged"),
        (lambda file: file.write_text('{"format_version": 99}'), "format version 99"),
        (lambda file: next(file.parent.glob("*.key")).unlink(), "cannot read"),
    ],
)
def test_a_state_that_cannot_be_read_stops_the_answers(model, path, harm, cause):
    model.forget(customer="uma")
    harm(next(path.with_suffix(".state").glob("*.json")))
    with pytest.raises(redraft.RedraftError, match=cause):
        redraft.load(path)


def test_a_state_that_vanishes_does_not_bring_replies_back(model, path):
    model.forget(customer="uma")
    model.reply(PASSWORD)
    shutil.rmtree(path.with_suffix(".state"))
    with pytest.raises(redraft.RedraftError, match="has gone"):
        model.reply(asked(TOLD))


def test_a_state_on_an_object_store(built, object_store):
    with pytest.raises(redraft.RedraftError, match="s3://bucket/state does not exist"):
        redraft.load(built, state="s3://bucket/state")
    for file in built.with_suffix(".state").iterdir():
        Place.at(f"s3://bucket/state/{file.name}").write_bytes(file.read_bytes())
    writer, reader = (redraft.load(built, WIDE, state="s3://bucket/state") for _ in range(2))
    writer.teach("Do you sell kites?", "Only in spring.")
    writer.forget(customer="uma")
    assert reader.reply(talk("Do you sell kites?")).reply == "Only in spring."
    assert SECRET not in texts(reader, asked(TOLD))
    assert get_default_state_uri("s3://bucket/model/?region=x") == "s3://bucket/model.state?region=x"
