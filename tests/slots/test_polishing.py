import pytest

from redraft.slots.filling import Filled
from redraft.slots.polishing import polished
from redraft.slots.scene import Held
from redraft.slots.template import parse_template
from redraft.text.formats import render
from redraft.text.patterns import find_values
from redraft.text.values import worded


@pytest.mark.parametrize(
    ("stored", "said", "expected"),
    [
        ("It is a {x:tool|verbatim|0|0} flight.", "Orchard Air", "It is an Orchard Air flight."),
        ("It is an {x:tool|verbatim|0|0} flight.", "United Kites", "It is a United Kites flight."),
        ("It is an {x:tool|verbatim|0|0} cable.", "HDMI", "It is an HDMI cable."),
        ("Your {x:tool|verbatim|0|0} appointment is set.", "Dentist appointment", "Your Dentist appointment is set."),
        ("There is {count:tool|1000|0|0} of them.", "10", "There are 10 of them."),
        ("There are {stops:tool|1000|0|0} stops.", "1", "There is 1 stop."),
        ("Route {route:tool|1000|0|0} leaves soon.", "1", "Route 1 leaves soon."),
        ("Ask {x:tool|verbatim|0|0}.", "Kites Inc.", "Ask Kites Inc."),
        ("我看过《{x:tool|verbatim|0|0}》。", "《纸鸢》", "我看过《纸鸢》。"),
        (
            "DO you want {x:tool|lower|0|0}? YOu can have two TVs.",
            "Paper Moon",
            "Do you want Paper Moon? You can have two TVs.",
        ),
        ("how about {x:tool|lower|0|0}", "Paper Moon", "how about paper moon"),
        ("At {time:customer|6 pm|0|0}?", "quarter to 12 in the morning", "At quarter to 12 in the morning?"),
        ("At {time:customer|6 pm|0|0}?", "18:30", "At 6:30 pm?"),
        ("Send {amount:customer|$1,000|0|0}?", "ninety bucks", "Send ninety dollars?"),
    ],
)
def test_seams_are_mended(stored, said, expected):
    template = parse_template(stored)
    (slot,) = template.slots
    value = next((span.value for span in find_values(said)), worded("name", said))
    filled = Filled(template, [Held(value, slot.origin, slot.field, 0)], [render(value, slot.format)], [1.0])
    assert polished(filled).text == expected
