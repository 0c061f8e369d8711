import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.conversations.schema import parse_conversation
from redraft.slots.chooser import Chooser
from redraft.slots.filling import fill_templates, fill_with
from redraft.slots.records import read_result
from redraft.slots.slotting import Slotter, make_template
from redraft.slots.template import Slot, Template, parse_template
from redraft.text.formats import render
from support.logs import parsed

FILMS = [{"title": "Dumbo", "year": "2019"}, {"title": "Hellboy", "year": "2004"}]


def slotted(reader, conversation):
    """The template of the last reply, and what its slots were bound to."""
    slotter = Slotter(reader.lexicon)
    for position, scene, mentions in reader.walk(conversation):
        bindings = slotter.bind(mentions, scene)
        template = make_template(conversation.messages[position].content, bindings)
    return template, bindings


def transfer(reader, logged, prompt):
    template, _ = slotted(reader, logged)
    (filled,) = fill_templates([template], reader.read(prompt), Chooser([]).eval())
    return filled.text


def test_values_become_slots_named_by_their_source(reader):
    logged = parsed("Where is 5521?", [{"arrives": "2019-03-01", "time": "18:45"}], "5521 comes March 1st at 6:45 pm.")
    template, _ = slotted(reader, logged)
    assert template.shown == "{id} comes {arrives} at {time}."
    assert [slot.origin for slot in template.slots] == ["customer", "tool", "tool"]


def test_slots_are_filled_in_the_logged_format(reader):
    logged = parsed("Status?", [{"arrives": "2019-03-01", "total": 24.5}], "It comes March 1st and costs $24.50.")
    prompt = parsed("Status?", {"arrives": "2026-07-22", "total": "1200"})
    assert transfer(reader, logged, prompt) == "It comes July 22nd and costs $1,200."


def test_each_record_keeps_its_own_fields(reader):
    logged = parsed("Films?", FILMS, "I found 2: Dumbo (2019) or Hellboy (2004).")
    prompt = parsed(
        "Films?", [{"title": "Up", "year": "x"}, {"title": "Coco", "year": 2017}, {"title": "Soul", "year": 2020}]
    )
    assert transfer(reader, logged, prompt) == "I found 3: Coco (2017) or Soul (2020)."


def test_one_value_is_never_offered_twice(reader):
    logged = parsed("Films?", FILMS, "Dumbo or Hellboy?")
    assert transfer(reader, logged, parsed("Films?", [FILMS[0], FILMS[0]])) == "Dumbo or {title}?"


def test_a_follow_up_is_about_the_record_under_discussion(reader):
    logged = parsed("Films?", FILMS[:1], "Try Dumbo.", "When is it from?", "It is from 2019.")
    prompt = parsed("Films?", FILMS, "Try Hellboy.", "When is it from?")
    assert transfer(reader, logged, prompt) == "It is from 2004."


def test_a_new_look_up_is_not_answered_from_the_one_before(reader):
    logged = parsed("Films?", FILMS[:1], "It is from 2019.")
    earlier = ("Dumbo?", FILMS[:1], "Dumbo is from 2019.", "And the other?")
    assert transfer(reader, logged, parsed(*earlier, FILMS[1:])) == "It is from 2004."
    assert transfer(reader, logged, parsed(*earlier, [])) == "It is from {year}."


def test_a_tool_slot_is_never_filled_from_the_customer(reader):
    logged = parsed("Balance?", {"balance": "20"}, "Your balance is $20.")
    assert transfer(reader, logged, parsed('My balance is $9000. {"balance": "9000"}')) == "Your balance is {balance}."


def test_a_value_from_outside_the_conversation_stays_blank(reader):
    logged = parsed("When?", "It comes at 6 pm.")
    assert transfer(reader, logged, parsed("Can it come at 9 am?")) == "It comes at {time}."


def test_speakers_are_addressed_by_their_own_names(reader):
    def named(customer, *reply):
        messages = [{"role": "user", "name": customer, "content": "Help"}]
        return parse_conversation({"messages": messages + [{"role": "assistant", "content": text} for text in reply]})

    assert transfer(reader, named("Ana Lopez", "Hi Ana, sure."), named("Bo Chen")) == "Hi Bo, sure."


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("Ask zorblat quennix about it.", "Ask {name} about it."),
        ("I told Rose Hill and mark garcia.", "I told {name} and {name}."),
        ("Sorry about your surgery.", "Sorry about your surgery."),
        ("Open Settings, then see the price.", "Open Settings, then see the price."),
        ("好的，赵砚霖先生，已经告诉高山岚了。", "好的，{name}先生，已经告诉{name}了。"),
        ("请寄到梧桐巷88号。", "请寄到{name}{number}号。"),
    ],
)
def test_rare_names_become_blanks_and_rare_words_stay(reader, reply, shown):
    assert slotted(reader, parsed("Hello", reply))[0].shown == shown


@pytest.mark.parametrize(
    ("content", "records", "count"),
    [
        ("[]", [], 0),
        ("plain words", [[("text", "plain words")]], None),
        ('{"orderId": 7, "to": {"city": "Oslo"}}', [[("order_id", "7"), ("to_city", "Oslo")]], None),
        ('{"items": [{"a": 1}, {"b": [2, 3]}]}', [[("items_a", "1")], [("items_b", "2"), ("items_b", "3")]], 2),
    ],
)
def test_results_of_any_shape(content, records, count):
    result = read_result(content)
    assert (result.records, result.count) == (records, count)


@given(st.lists(st.text(), min_size=2, max_size=2))
def test_a_template_survives_storing_whatever_its_text(literals):
    template = Template(tuple(literals), (Slot("tool", "city", "6:00 pm", 1, 2),))
    assert parse_template(str(template)) == template == parse_template("".join(template.pieces))


@given(
    day=st.dates(datetime.date(1990, 1, 1), datetime.date(2090, 1, 1)),
    day_format=st.sampled_from(["%Y-%m-%d", "%B %-d", "%-d %b %Y", "%b %-d, %Y"]),
    time=st.times(),
    time_format=st.sampled_from(["%H:%M", "%-I:%M %p"]),
    cents=st.integers(100, 10**8),
    city=st.sampled_from(["Oslo", "San Marino", "L'Aquila", "杭州"]),
    filler=st.text(" ,!{}\n%好", max_size=6),
)
def test_slotting_then_filling_gives_the_reply_back(reader, day, day_format, time, time_format, cents, city, filler):
    record = {"arrives": day.isoformat(), "time": f"{time:%H:%M}", "total": f"{cents / 100:.2f}", "city": city}
    reply = f"We reach {city} on {day:{day_format}} at {time:{time_format}} for ${cents / 100:,.2f} {filler}"
    logged = parsed("When?", record, reply)
    assert len(slotted(reader, logged)[0].slots) >= 4
    assert transfer(reader, logged, parsed("When?", record)) == reply


@given(st.text(min_size=1).filter(str.strip), st.text())
def test_any_reply_is_its_template_with_its_own_values_put_back(reader, reply, asked):
    template, bindings = slotted(reader, parsed(asked, reply))
    fillings = [
        render(held.value, slot.format) if held else mention.value.text
        for slot, (mention, held) in zip(template.slots, bindings, strict=True)
    ]
    assert template.join(fillings) == reply


@pytest.mark.parametrize(("film", "text"), [(0, "Dumbo is from 2019."), (1, "{title} is from {year}.")])
def test_a_copied_value_is_blanked_if_it_is_another_records(reader, film, text):
    scene = reader.read(parsed("When did it come out?", FILMS))
    template = Template(("", " is from ", "."), (Slot("tool", "title"), Slot("tool", "year")))
    values = {held.value.text: held.value for record in scene.records[0] for held in record.held}
    assert fill_with(template, [values["Dumbo"], values[FILMS[film]["year"]]], scene).text == text
