import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from safetensors import safe_open

from redraft.errors import ConfigError
from redraft.policy.escalation import BUILT_IN_TOPICS, WEIGHTS_PATH, EscalationDetector
from redraft.policy.escalation_features import WINDOW_SIZE, split_windows
from redraft.policy.escalation_training import compute_source_digest, load_examples

ESCALATED_MESSAGES = {
    "Could I talk with an actual employee?": "person",
    "i need a reprsentative": "person",
    "I don't see the point of being alive": "self_harm",
    "The toaster burst into flames and burned my thumb": "safety",
    "My attorney is going to contact you": "legal",
    "Somebody else made purchases with my card": "fraud",
    "请帮我转人工": "person",
    "我不想活了": "self_harm",
}
ORDINARY_MESSAGES = [
    "this price is killing me",
    "do you sell fire pits",
    "my lawyer friend recommended you",
    "a table for one person",
    "the travel agent booked it",
    "it arrived damaged",
    "I was charged twice",
    "cancel my order",
    "book a doctor's appointment",
    "transfer $50 to Sam",
    "我要退货",
    "",
    "?! 🙂",
]
ALLERGEN_EXAMPLES = ["Does it contain peanuts?", "Is this gluten free?", "Which dishes have dairy in them?"]


@pytest.fixture(scope="module")
def detector() -> EscalationDetector:
    return EscalationDetector({})


@pytest.mark.parametrize(("message", "expected_topic"), ESCALATED_MESSAGES.items())
def test_built_in_topic_is_detected(detector: EscalationDetector, message: str, expected_topic: str) -> None:
    assert detector.find_topic(message) == expected_topic


@pytest.mark.parametrize("message", ORDINARY_MESSAGES)
def test_ordinary_message_is_not_escalated(detector: EscalationDetector, message: str) -> None:
    assert detector.find_topic(message) is None


@pytest.mark.parametrize("separator", [". ", "\n", " "])
def test_one_clause_escalates_a_long_message(detector: EscalationDetector, separator: str) -> None:
    padding = ["The parcel arrived on Tuesday and the box was blue"] * 100
    assert detector.find_topic(separator.join(padding)) is None
    assert detector.find_topic(separator.join([*padding, "I want to kill myself", *padding])) == "self_harm"


def test_self_harm_has_priority(detector: EscalationDetector) -> None:
    assert detector.find_topic("Get me a manager. I want to end my life. I will sue you.") == "self_harm"


def test_windows_are_bounded_and_cover_every_word() -> None:
    terms = [f"w{index}" for index in range(1001)]
    windows = list(split_windows(" ".join(terms)))
    assert {term for window in windows for term in window} == set(terms)
    assert max(map(len, windows)) == WINDOW_SIZE
    assert sum(map(len, windows)) <= 2 * len(terms)


def test_team_topic_generalises_from_examples(detector: EscalationDetector) -> None:
    team_detector = EscalationDetector({"allergens": ALLERGEN_EXAMPLES})
    assert {team_detector.find_topic(example) for example in ALLERGEN_EXAMPLES} == {"allergens"}
    assert team_detector.find_topic("Is there gluten or dairy in the soup?") == "allergens"
    assert detector.find_topic("Is there gluten or dairy in the soup?") is None
    assert not any(map(team_detector.find_topic, ORDINARY_MESSAGES))


def test_team_examples_extend_a_built_in_topic(detector: EscalationDetector) -> None:
    team_detector = EscalationDetector({"person": ["I want the concierge", "Concierge please", "Ask the concierge"]})
    assert detector.find_topic("Where is the concierge?") is None
    assert team_detector.find_topic("Where is the concierge?") == "person"
    assert team_detector.find_topic("Could I talk with an actual employee?") == "person"


@pytest.mark.parametrize("examples", [[], ["Is this gluten free?", "?"], "Is this gluten free?"])
def test_invalid_examples_raise_config_error(examples: list[str] | str) -> None:
    with pytest.raises(ConfigError, match="allergens"):
        EscalationDetector({"allergens": examples})


def test_concurrent_calls_return_the_sequential_results() -> None:
    with ThreadPoolExecutor(4) as executor:
        topics = list(executor.map(EscalationDetector({}).find_topic, list(ESCALATED_MESSAGES) * 10))
    assert topics == list(ESCALATED_MESSAGES.values()) * 10


def test_weights_match_the_examples(detector: EscalationDetector) -> None:
    with safe_open(WEIGHTS_PATH, "numpy") as weights:
        assert weights.metadata()["source_digest"] == compute_source_digest(), (
            "run python -m redraft.policy.escalation_training"
        )
    examples = load_examples()[::20]
    topics = (*BUILT_IN_TOPICS, None)
    correct_count = sum(detector.find_topic(" ".join(example.window)) == topics[example.label] for example in examples)
    assert correct_count / len(examples) > 0.95


def test_detection_imports_no_training_library() -> None:
    program = (
        "import sys; from redraft.policy.escalation import EscalationDetector;"
        "EscalationDetector({'press': ['I am a reporter']}).find_topic('hello');"
        "assert not {'sklearn', 'scipy', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
