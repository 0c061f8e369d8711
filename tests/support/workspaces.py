"""Plants private text in logs, and searches the files that a build leaves for it."""

import json
import re

import safetensors.numpy

from support.logs import talk

PRIVATE_WORDS = ("zanzibar", "miscarriage", "okonkwo", "7719204")
_PICKLE_HEADER = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04")  # torch.save writes a ZIP archive of pickles


def make_private_conversations():
    """One customer's oldest and newest conversations, which reach the training, ranking and validation splits."""
    return [
        talk(
            f"Where is my order 7719204? I am Ada Okonkwo, in zanzibar after a miscarriage {day} days ago.",
            f"Sorry about your miscarriage, Ada Okonkwo. Order 7719204 left for zanzibar {day} days ago.",
            customer="okonkwo@example.com",
            time=f"{year}-01-0{day}",
        )
        for year in (2001, 2099)
        for day in range(2, 7)
    ]


def assert_no_private_text_or_pickle(directory):
    """Return the relative paths of the files that were searched."""
    paths = [path for path in directory.rglob("*") if path.is_file()]
    for path in paths:
        data = path.read_bytes()
        assert not [word for word in PRIVATE_WORDS if word.encode() in data.lower()], path
        if path.suffix == ".safetensors":
            json.loads(safetensors.numpy.load(data)["json"].tobytes())
        elif path.parent.name == "spill":  # ciphertext can start with any bytes; a pickle also ends with STOP
            assert not (_PICKLE_HEADER.match(data) and data.endswith(b".")), path
        else:
            assert not _PICKLE_HEADER.match(data), path
    return [str(path.relative_to(directory)) for path in paths]
