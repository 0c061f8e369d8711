"""Model-written inputs for the tests of the state, and ways to inspect the results."""

from pathlib import Path

from click.testing import CliRunner

from redraft_cli.app import main
from support.logs import talk

# With `public_logs`, a reply that one customer got is stored, so that forgetting has something to remove.
BUILD_OVERRIDES = [
    "scrub.public_logs=true",
    "generator=none",
    "matcher.width=16",
    "matcher.hidden=16",
    "matcher.bottleneck=16",
]
PRIVATE_QUESTION = "I want to return the blanket after my surgery."
PRIVATE_REPLY = "I am sorry about your surgery, and I trust that the blanket keeps you warm."
PRIVATE_CONVERSATION = talk(PRIVATE_QUESTION, PRIVATE_REPLY, id="c-private", customer="uma")
FAQ_ENTRIES = [
    talk("Do you have a showroom?", "We have no showroom, but you can call (555) 0142."),
    talk("Do you sell gift cards?", "Gift cards start at $15. Thank you for asking."),
]
RECORDS = [{"owner": "uma", "parcel": "wheelchair ramp"}, {"owner": "vic", "parcel": "garden hose"}]


def invoke_cli(*arguments):
    """In this process, which saves its start-up time."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def list_suggestions(model, question):
    return [suggestion.text for suggestion in model.reply(talk(question)).suggestions]


def read_files(directory):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}
