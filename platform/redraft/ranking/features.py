"""Describes each candidate of one conversation to the ranker. Nothing here sees the logged reply."""

from collections.abc import Callable, Sequence, Set
from itertools import chain, count, islice, pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redraft.models.drafting import RETRIEVAL
from redraft.persona.memory import ProfileMemory
from redraft.ranking.candidates import Candidate, filling_words
from redraft.ranking.grading import content_words, style_of
from redraft.ranking.statistics import Matrix, Statistics
from redraft.retrieval.matcher import Matcher
from redraft.retrieval.meaning import Meaning
from redraft.retrieval.pairs import Pair
from redraft.retrieval.search import Found
from redraft.retrieval.situation import Situation
from redraft.slots.guard import claims_of
from redraft.slots.record_state import compute_record_state
from redraft.slots.relevance import asked_of_one_record
from redraft.text.tokens import STOP_WORDS, stem, words
from redraft.text.word_vectors import unit

Columns = dict[str, ArrayLike]

SONG_FEATURES = ("term_cosine", "entity_cosine", "topic_cosine", "translation", "length", "fluency")

_TINY = 1e-6
_DENIALS = frozenset("no not isn't won't don't doesn't aren't can't cannot unable wasn't couldn't 不 没".split())
# These also get a column for their distance from the best in the list.
_RELATIVE = (
    "expected_f1",
    "expected_filled_f1",
    "similarity",
    "agreement",
    "word_likelihood",
    "situation_match",
    "memory_score",
)
_GAPS = [f"{name}_gap" for name in _RELATIVE]


def describe_candidates(
    found: Found,
    candidates: Sequence[Candidate],
    matcher: Matcher,
    statistics: Statistics,
    memory: ProfileMemory | None,
    meaning: Meaning | None,
    state_fields: Set[str],
) -> dict[str, Matrix]:
    """Columns by name, each with a row for each candidate."""
    columns = _predicted(found, candidates, matcher, statistics)
    columns |= _overlaps(found, candidates, statistics, np.asarray(columns["expected_filled_f1"]))
    columns |= _provenance(found, candidates, statistics.idf) | _filling(found, candidates, matcher)
    columns |= _song(found, candidates, statistics) | _wording(candidates) | _moment(found)
    columns |= _compare_record_states(found, candidates, state_fields)
    columns |= _persona(found, candidates, statistics, memory)
    if meaning and found.sense:
        answers, relates = meaning.fits(found.sense, [candidate.filled.template for candidate in candidates])
        columns |= {"answers": answers, "answers_gap": answers - answers.max(), "relates": relates}
    rows = np.empty((len(columns), len(candidates)), np.float32)
    for row, column in enumerate(columns.values()):
        rows[row] = column
    table = dict(zip(columns, rows, strict=True))
    relative = np.array([table[name] for name in _RELATIVE])
    return table | dict(zip(_GAPS, relative - relative.max(axis=1, keepdims=True), strict=True))


def _incidence(texts: Sequence[Sequence[str]], weight: Callable[[str], float]) -> tuple[Matrix, Matrix]:
    """Which words each text has [texts, words], and each word's weight."""
    flat = list(chain.from_iterable(texts))
    places = dict(zip(dict.fromkeys(flat), count(), strict=False))
    matrix = np.zeros((len(texts), len(places)), np.float32)
    matrix[np.arange(len(texts)).repeat(list(map(len, texts))), np.fromiter(map(places.get, flat), np.intp)] = 1
    return matrix, np.fromiter(map(weight, places), np.float32)


def _f1_table(a: Matrix, b: Matrix, weights: Matrix) -> Matrix:
    return np.asarray(2 * ((a * weights) @ b.T) / ((a @ weights)[:, None] + b @ weights + _TINY))


def _predicted(found: Found, candidates: Sequence[Candidate], matcher: Matcher, statistics: Statistics) -> Columns:
    """How well each candidate agrees with the matcher."""
    templates = [candidate.filled.template for candidate in candidates]
    indexed, probabilities = [template.indexed for template in templates], found.prediction.probabilities
    ids, owners = matcher.word_ids(indexed)
    used = np.flatnonzero(np.bincount(ids))
    matrix, is_literal = np.zeros((len(indexed), len(used)), np.float32), matcher.is_literal[used]
    matrix[owners, used.searchsorted(ids)] = 1
    likely, counts = probabilities[used].clip(1e-4, 1 - 1e-4), matrix.sum(axis=1) + _TINY
    hits = matrix @ (likely * matcher.weights[used] * is_literal)
    for row, candidate in enumerate(candidates):
        for slot, filling, chance in zip(
            templates[row].slots, candidate.filled.fillings, candidate.filled.probabilities, strict=True
        ):
            if filling and slot.origin != "speaker" and slot.term in matcher.words:
                hits[row] += (
                    chance * probabilities[matcher.words[slot.term]] * sum(map(statistics.idf, filling_words(filling)))
                )
    mass = np.array([sum(map(statistics.idf, candidate.words)) for candidate in candidates]) + _TINY
    lengths = np.array([len(template.words) for template in templates])
    expected_mass, expected_length = found.prediction.mass, float(probabilities.sum()) + _TINY
    return {
        "expected_f1": matcher.expected_f1(found.prediction, indexed),
        "expected_filled_f1": 2 * hits / (mass + expected_mass),
        "expected_precision": hits / mass,
        "expected_recall": hits / expected_mass,
        "expected_plain_f1": 2 * (matrix @ likely) / (lengths + expected_length),
        "word_likelihood": matrix @ np.log(likely) / counts,
        "word_odds": matrix @ np.log(likely / (1 - likely)),
        "likeliest_missing": (likely * (1 - matrix)).max(axis=1, initial=0),
        "unpredictable_words": lengths - counts,
        "similarity": matcher.vectors_of(templates) @ found.prediction.vector,
        "mass": mass,
        "blandness": [statistics.blandness(candidate.words) for candidate in candidates],
        "length_ratio": lengths / expected_length,
    }


def _overlaps(
    found: Found, candidates: Sequence[Candidate], statistics: Statistics, promise: NDArray[np.float64]
) -> Columns:
    """With each other, and with what has been said."""
    scene, size = found.scene, len(candidates)
    asked, *asked_before = [content_words(text, scene) for text in islice(scene.said_by("user"), 3)] or [[]]
    answered = [content_words(text, scene) for text in islice(scene.said_by("assistant"), 6)] or [[]]
    everything = [word for text in (asked, *asked_before, *answered) for word in text]
    matrix, idf = _incidence([*(c.words for c in candidates), asked, everything, *answered], statistics.idf)
    ours, ones = matrix[:size], np.ones_like(idf)
    weighted, plain = _f1_table(ours, matrix, idf), _f1_table(ours, matrix, ones)
    others = 1 - np.eye(size, dtype=np.float32)
    trust = np.exp((promise - promise.max()) / (0.15 * promise.max() + _TINY)) * others
    generated = np.array([any(draft.by != RETRIEVAL for draft in c.drafts) for c in candidates]) * others
    return {
        "agreement": (weighted[:, :size] * trust).sum(axis=1) / (trust.sum(axis=1) + _TINY),
        "plain_agreement": (plain[:, :size] * others).mean(axis=1),
        "agreement_with_generated": (weighted[:, :size] * generated).sum(axis=1) / (generated.sum(axis=1) + _TINY),
        "echo": plain[:, size],
        "overlap_with_message": weighted[:, size],
        "share_already_said": (ours * idf) @ matrix[size + 1] / (ours @ idf + _TINY),
        "overlap_with_last_reply": weighted[:, size + 2],
        "repeats_a_reply": weighted[:, size + 2 :].max(axis=1),
        "term_cosine": ours @ matrix[size] / np.sqrt(ours.sum(axis=1) * matrix[size].sum() + _TINY),
    }


def _provenance(found: Found, candidates: Sequence[Candidate], idf: Callable[[str], float]) -> Columns:
    """Who offered each candidate, and how like this situation its prototype's was."""
    prototypes = [candidate.draft.prototype for candidate in candidates]
    contexts: list[Situation | Pair] = [found.situation, *(prototype.pair for prototype in prototypes)]
    last, last_idf = _incidence([context.last.split() for context in contexts], idf)
    earlier, earlier_idf = _incidence([context.earlier.split() for context in contexts], idf)
    last_match = _f1_table(last[1:], last[:1], last_idf)[:, 0]
    earlier_match = _f1_table(earlier[1:], earlier[:1], earlier_idf)[:, 0]
    both_open = ~earlier[1:].any(axis=1) & ~earlier[0].any()
    generated = [[d.log_probability for d in c.drafts if d.log_probability is not None] for c in candidates]
    return {
        "search_rank": [prototype.rank for prototype in prototypes],
        "search_score": [round(prototype.score, 2) for prototype in prototypes],
        "votes": [prototype.votes for prototype in prototypes],
        "uses": [prototype.pair.uses for prototype in prototypes],
        "message_match": last_match,
        "best_message_match": last_match.max(),
        "situation_match": (2 * last_match + np.where(both_open, last_match, earlier_match)) / 3,
        "retrieved": [candidate.draft.by == RETRIEVAL for candidate in candidates],
        "unchanged": [candidate.draft.template == candidate.draft.prototype.template for candidate in candidates],
        "times_generated": [len(scores) for scores in generated],
        "log_probability": [max(scores, default=np.nan) for scores in generated],
    }


def _compare_record_states(found: Found, candidates: Sequence[Candidate], state_fields: Set[str]) -> Columns:
    """Whether the logs show each candidate's prototype after a result in the state of the one that has just come."""
    seen = [True] * len(candidates)
    if found.scene.fresh_results():
        logged = {(pair.template, pair.state) for pair in found.hits}
        states = (compute_record_state(found.scene, candidate.filled.values, state_fields) for candidate in candidates)
        seen = [
            (c.draft.prototype.pair.template, str(state)) in logged for c, state in zip(candidates, states, strict=True)
        ]
    return {"state_seen": seen, "is_whole": [candidate.draft.prototype.pair.is_whole for candidate in candidates]}


def _filling(found: Found, candidates: Sequence[Candidate], matcher: Matcher) -> Columns:
    def expectation(term: str) -> float:
        return float(found.prediction.probabilities[matcher.words[term]]) if term in matcher.words else 0.0

    fills = [candidate.filled for candidate in candidates]
    held = [[value for value in filled.values if value] for filled in fills]
    wanted = [
        [
            expectation(slot.term) * chance
            for slot, chance in zip(filled.template.slots, filled.probabilities, strict=True)
        ]
        for filled in fills
    ]
    return {
        "values": [len(values) for values in held],
        "blanks": [len(filled.blanks) for filled in fills],
        "least_sure_value": [min(filled.probabilities, default=1.0) for filled in fills],
        "expected_values": [sum(chances) for chances in wanted],
        "least_expected_value": [min(chances, default=np.nan) for chances in wanted],
        "repeated_values": [sum(value.value.key in found.scene.last_said for value in values) for values in held],
        "fresh_values": [sum(found.scene.is_fresh(value.turn) for value in values) for values in held],
        "speakers_named": [sum(value.origin == "speaker" for value in values) for values in held],
        # Not whether the guard objects: a ranker that knew would learn to favour the claims that the guard misses.
        "claims_action": [bool(claims_of(filled.template)) for filled in fills],
    }


def _song(found: Found, candidates: Sequence[Candidate], statistics: Statistics) -> Columns:
    """Song et al. 2018's features; `term_cosine` is the sixth."""
    scene = found.scene
    message = statistics.ids.encode(dict.fromkeys(found.situation.last.split()))
    translated = statistics.translation[message].sum(axis=0) / max(len(message), 1)
    entities = {key for key, turn in scene.last_said.items() if turn == scene.asked_at}
    stated = [{value.value.key for value in candidate.filled.values if value} for candidate in candidates]
    ids, fluency, least_fluent = zip(*(statistics.describe(c.filled.template) for c in candidates), strict=True)
    lengths, flat = list(map(len, ids)), np.fromiter(chain.from_iterable(ids), np.intp)
    owned = np.arange(len(ids))[:, None] == np.arange(len(ids)).repeat(lengths)  # [candidates, all their words]
    topics = unit(owned @ statistics.topics[flat])
    return {
        "entity_cosine": [len(keys & entities) / (len(keys) * len(entities) or 1) ** 0.5 for keys in stated],
        "topic_cosine": topics @ unit(statistics.topics[message].sum(axis=0)),
        "translation": owned @ translated[flat] / np.maximum(lengths, 1),
        "length": [len(candidate.words) for candidate in candidates],
        "fluency": fluency,
        "least_fluent": least_fluent,
    }


def _persona(
    found: Found, candidates: Sequence[Candidate], statistics: Statistics, memory: ProfileMemory | None
) -> Columns:
    """How well each candidate fits who is speaking."""
    voice, size = found.scene.voice, len(candidates)
    columns: Columns = dict.fromkeys(("memory_score", "persona_overlap", "persona_news", "persona_asked"), 0.0)
    if memory and found.recalled is not None:
        columns["memory_score"] = memory.reply_vectors([c.filled.template.words for c in candidates]) @ found.recalled
    if not (sentences := [*voice.sentences("own"), *voice.profile.values()]):
        return columns
    lately = islice(found.scene.said_by("assistant"), 8), islice(found.scene.said_by("user"), 1)
    said = [words(" ".join(turns)) for turns in lately]
    texts = [*(candidate.words for candidate in candidates), *said, *map(words, sentences)]
    weights = {stem(word): statistics.idf(word) for text in texts for word in text if word not in STOP_WORDS}
    matrix, idf = _incidence([[stem(w) for w in text if w not in STOP_WORDS] for text in texts], weights.__getitem__)
    overlaps = _f1_table(matrix[:size], matrix[size + 2 :], idf)  # [candidates, sentences]
    told, asked = (matrix[size : size + 2] * idf) @ matrix[size + 2 :].T / (matrix[size + 2 :] @ idf + _TINY)
    return columns | {
        "persona_overlap": overlaps.max(axis=1),
        "persona_news": (overlaps * (1 - told)).max(axis=1),
        "persona_asked": (overlaps * asked).max(axis=1),
    }


def _wording(candidates: Sequence[Candidate]) -> Columns:
    starts_lower, ends_bare = zip(*(style_of(candidate.text) for candidate in candidates), strict=True)
    return {
        "starts_lower": starts_lower,
        "ends_bare": ends_bare,
        "lower_case_values": [
            sum(len(filling_words(text)) for text in c.filled.fillings if text and text.islower() and text[0].isalpha())
            for c in candidates
        ],
        "stutters": [max(len(c.words) - 1, 0) - len(set(pairwise(c.words))) for c in candidates],
        "filler": [STOP_WORDS.issuperset(candidate.words) for candidate in candidates],
        "denies": [not _DENIALS.isdisjoint(candidate.words) for candidate in candidates],
        "asks": [candidate.text.endswith(("?", "？")) for candidate in candidates],
    }


def _moment(found: Found) -> Columns:
    """The same for every candidate: how predictable a reply is here at all."""
    scene = found.scene
    return {
        "familiarity": scene.familiarity,
        "message_length": len(found.situation.last.split()),
        "unknown_words": scene.unknown_words,
        "asked_of_one_record": asked_of_one_record(scene),
        "turns": len(scene.turns),
        "tool_answered": bool(scene.fresh_results()),
        "expected_mass": found.prediction.mass,
        "predictability": found.prediction.certainty,
    }
