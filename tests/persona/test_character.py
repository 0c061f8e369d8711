"""A model that is told who it is."""

import random
import re

import pytest

import redraft
from redraft.conversations.voice import Voice
from redraft.errors import DataError
from redraft.persona.consistency import Character
from redraft.persona.splicing import spliced
from support.logs import parsed, run, talk, write_lines

JOBS, PETS = ["nurse", "teacher", "pilot", "lawyer"], ["dog", "cat", "parrot", "rabbit"]
QUESTIONS = {
    "job": ["what is your job ?", "what do you do for work ?", "where do you work ?", "what is your profession ?"],
    "pet": ["do you have a pet ?", "what pet do you have ?", "any animals ?", "tell me about your pet"],
}
ANSWERS = {"job": "i work as a {} .", "pet": "i have a {} at home ."}


def logs():
    rng = random.Random(0)
    for number in range(160):
        job, pet = rng.choice(JOBS), rng.choice(PETS)
        exchanges = [
            ("hello , how are you ?", "fine , thanks for asking ."),
            ("tell me something nice", f"with pleasure . i am a {job} ."),
            ("what is new ?", f"not much . i have a {pet} ."),
        ]
        turns = [text for exchange in rng.sample(exchanges, 2) for text in exchange]
        yield talk(*turns, customer=f"c{number}", persona=[f"i am a {job}.", f"i have a {pet}."])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("character")
    examples = [
        talk(question, ANSWERS[key].format(profile[key]), profile=profile)
        for key, questions in QUESTIONS.items()
        for question, job, pet in zip(questions, JOBS, PETS, strict=True)
        for profile in [{"job": job, "pet": pet}]
    ]
    overrides = ["train.max_epochs=8", "train.learning_rate=0.01", "generator.editor.hidden=32"]
    faq = [write_lines(folder / "examples.jsonl", examples)]
    report = redraft.build(write_lines(folder / "logs.jsonl", logs()), folder / "model", overrides, faq=faq)
    assert set(report.validation.generators) == {"editor", "generative_memory", "profile"}
    assert report.idle == ["generative_memory"] * (report.validation.generators["generative_memory"].gain <= 0)
    return folder / "model"


@pytest.fixture(scope="module")
def model(path):
    return redraft.load(path)


@pytest.mark.parametrize("job", ["glassblower", "deep sea diver", "{beekeeper}"])
def test_a_new_value_is_stated_with_no_training(model, job):
    answer = model.reply(talk("and what kind of job do you have ?", profile={"pet": "newt", "job": job}))
    assert (answer.reply, answer.suggestions[0].by) == (f"i work as a {job} .", "profile")


def test_the_profile_is_used_only_when_it_is_asked_about_and_has_the_key(model):
    assert "newt" not in model.reply(talk("hello , how are you ?", profile={"pet": "newt"})).model_dump_json()
    for profile in ({"pet": "newt"}, {}):
        assert not re.search("newt|work as", model.reply(talk("what is your job ?", profile=profile)).reply or "")


def test_a_personas_own_sentence_is_offered_and_another_speakers_is_not(model):
    answer = model.reply(talk("tell me something nice", persona=["i am a cartographer.", "Never discuss prices."]))
    assert answer.suggestions[0].text == "with pleasure . i am a cartographer."
    assert not any(re.search("|".join([*JOBS, "Never"]), suggestion.text) for suggestion in answer.suggestions)


def test_a_model_has_a_default_voice_that_a_conversation_overrides(path):
    model = redraft.load(path, ["answer.profile.job=cooper"])
    assert "cooper" in model.reply(talk("what is your job ?")).reply
    assert "tanner" in model.reply(talk("what is your job ?", profile={"job": "tanner"})).reply


def test_chat_takes_a_profile(path):
    assert "redraft> i have a newt" in run("chat", path, "--profile", "pet=newt", input="any pets ?\n").stdout


@pytest.mark.parametrize(
    ("reply", "voice", "fits"),
    [
        ("i am a nurse .", Voice(profile={"has_profession": "baker"}), False),
        ("I'm a baker, and you?", Voice(profile={"has_profession": "baker"}), True),
        ("i live in ohio", Voice(persona=["i live in rome."]), False),
        ("my cat is asleep", Voice(persona=["i have a dog."]), False),
        ("my cat is asleep", Voice(persona=["i like jazz."]), True),
        ("are you a nurse ?", Voice(persona=["i am a baker."]), True),
        ("i am a little tired", Voice(persona=["i am a baker."]), True),
        ("我是一名护士。", Voice(profile={"职业": "厨师"}), False),
        ("i am a nurse .", Voice(), True),
    ],
)
def test_what_a_character_would_say(reply, voice, fits):
    assert Character(voice).would_say(reply) is fits


def test_a_spliced_reply_keeps_its_opening_and_its_question():
    assert spliced("How nice! I paint a lot. Do you?", "I row") == "How nice! I row. Do you?"


@pytest.mark.parametrize(
    "field", [{"speaker": ["sam"]}, {"persona": "i bake."}, {"partner_persona": [3]}, {"profile": ["baker"]}]
)
def test_a_wrong_type_names_its_field(field):
    with pytest.raises(DataError, match=f"^{next(iter(field))}"):
        parsed("Hi", **field)
