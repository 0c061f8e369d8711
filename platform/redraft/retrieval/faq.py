"""Matches a customer's question to an FAQ.

A score is a fixed blend of similarities that each run from 0 to 1 whatever the FAQ's size or subject, so one threshold
serves every FAQ and nothing is fitted.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redraft.conversations.faq import FaqEntry
from redraft.retrieval.encoder import SentenceEncoder
from redraft.text.sentences import split_sentences
from redraft.text.tokens import STOP_WORDS, is_cjk, stem, words
from redraft.text.word_vectors import FULL_LENGTH, SIZE, Vectors, unit, word_vector

ANSWERS = 3
SHORTLIST = 16  # entries whose words are compared one by one
THRESHOLD = 0.47  # the score that has a confidence of 0.5

# The blend. "Covered" is the share of one text's weight that has a like word in the other.
QUESTION_COSINE, ANSWER_COSINE, PROMPT_COVERED, QUESTION_COVERED = 0.4, 0.2, 0.35, 0.15
IN_ANSWER = 0.7  # the worth of a word found in the answer and not in the question
UNRELATED, SYNONYMS = 0.15, 0.7  # cosines of two words, between which they count as partly alike
ENOUGH_WEIGHT = 1.2  # a prompt with less, such as "that works", says too little to be sure of
ONE_SENTENCE = 0.9  # the worth of a match to one question in a longer message
ENCODER_WEIGHT, ENCODER_NEUTRAL = 0.8, 0.5  # a sentence encoder's cosine counts for or against, from this

_MAX_WORDS = 200
_MAX_CHARS = 4000
_COMPOUND = re.compile(r"[-/]")
_CHINESE_ASKING = re.compile("请问|怎么办|怎么样|怎么|怎样|如何|可以|什么|哪些|哪里|一下|我想|我要")


class _Text(NamedTuple):
    direction: Vectors  # of the whole text
    terms: list[str]  # its distinct content words


class FaqMatcher:
    def __init__(self, entries: Sequence[FaqEntry], encoder: SentenceEncoder | None = None) -> None:
        self.entries, self._encoder = list(entries), encoder
        self._encoded = encoder.vectors([entry.question for entry in self.entries]) if encoder else None
        questions = [_read(_terms(entry.question)) for entry in self.entries]
        answers = [_read(_terms(entry.answer)) for entry in self.entries]
        self._questions_with = Counter(root for text in questions for root in set(map(stem, text.terms)))

        vocabulary = list(dict.fromkeys(term for text in (*questions, *answers) for term in text.terms))
        self._term_ids = {term: number for number, term in enumerate(vocabulary)}
        self._stem_ids = {stem(term): number for number, term in enumerate(vocabulary)}
        self._stems = np.array([self._stem_ids[stem(term)] for term in vocabulary], dtype=np.intp)
        self._vectors = unit(_vectors(vocabulary))
        self._question_terms = [self._ids(text) for text in questions]
        self._answer_terms = [self._ids(text) for text in answers]
        self._question_weights = [self._weights(text.terms) for text in questions]
        blends = [
            QUESTION_COSINE * question.direction + ANSWER_COSINE * answer.direction
            for question, answer in zip(questions, answers, strict=True)
        ]
        self._directions = np.array(blends, dtype=np.float32).reshape(-1, SIZE)

        self._by_question: defaultdict[str, list[int]] = defaultdict(list)
        self._by_tag: defaultdict[str, set[int]] = defaultdict(set)
        self._questions_by_answer: defaultdict[str, list[str]] = defaultdict(list)
        for row, entry in enumerate(self.entries):
            self._questions_by_answer[entry.answer].append(entry.question)
            self._by_question[_wording(entry.question)].append(row)
            for tag in entry.tags:
                self._by_tag[tag.strip().casefold()].add(row)

    def get_questions(self, entry: FaqEntry) -> list[str]:
        """All that have the answer of `entry`."""
        return self._questions_by_answer[entry.answer]

    def match(
        self, text: str, tags: Sequence[str] = (), *, untagged_only: bool = False
    ) -> list[tuple[FaqEntry, float]]:
        """A few entries with different answers, best first. A confidence of 0.5 or more means: answer with it."""
        rows = np.arange(len(self.entries))
        if tags:
            tagged = (self._by_tag.get(tag.strip().casefold(), set()) for tag in tags)
            rows = np.array(sorted(set.intersection(*tagged)), dtype=np.intp)
        elif untagged_only:
            rows = rows[[not entry.tags for entry in self.entries]]
        if len(text) > _MAX_CHARS:  # a long e-mail asks at its start or at its end
            text = f"{text[: _MAX_CHARS // 2]}\n{text[-_MAX_CHARS // 2 :]}"
        scores = self._scores(text, rows)
        for question in _questions_in(text):
            for row, score in self._scores(question, rows).items():
                scores[row] = max(scores.get(row, 0.0), ONE_SENTENCE * score)
        confidences = {row: float(np.interp(score, (0, THRESHOLD, 1), (0, 0.5, 0.99))) for row, score in scores.items()}
        confidences |= {row: 1.0 for row in self._by_question.get(_wording(text), ()) if row in rows}

        best: dict[str, tuple[FaqEntry, float]] = {}
        for row in sorted(confidences, key=lambda row: (-confidences[row], row)):
            best.setdefault(self.entries[row].answer, (self.entries[row], confidences[row]))
        return [found for found in best.values() if found[1] > 0][:ANSWERS]

    def _scores(self, text: str, rows: NDArray[np.intp]) -> dict[int, float]:
        prompt = _read([term for term in _terms(text) if term in self._term_ids or not _is_incidental(term)])
        if not prompt.terms:
            return {}
        cosines = np.einsum("es,s->e", self._directions, prompt.direction)  # not BLAS, whose threads cost more
        if self._encoder and self._encoded is not None:
            cosines += ENCODER_WEIGHT * (self._encoded @ self._encoder.vector(text) - ENCODER_NEUTRAL)
        shortlist = rows[np.argsort(-cosines[rows], kind="stable")[:SHORTLIST]].tolist()
        if not shortlist:
            return {}
        terms = [ids for row in shortlist for ids in (self._question_terms[row], self._answer_terms[row])]
        distinct, places = np.unique(np.concatenate(terms), return_inverse=True)
        likeness = self._likeness(prompt.terms, distinct)[:, places]  # prompt's words x the shortlist's
        blocks = np.split(likeness, np.cumsum([len(ids) for ids in terms])[:-1], axis=1)

        weights = self._weights(prompt.terms)
        sureness = math.sqrt(min(1.0, weights.sum() / ENOUGH_WEIGHT))
        scores = {}
        for row, question, answer in zip(shortlist, blocks[::2], blocks[1::2], strict=True):
            found = np.maximum(question.max(axis=1, initial=0), IN_ANSWER * answer.max(axis=1, initial=0))
            prompt_covered = _share(found, weights)
            question_covered = _share(question.max(axis=0), self._question_weights[row])
            score = float(cosines[row]) + PROMPT_COVERED * prompt_covered + QUESTION_COVERED * question_covered
            scores[row] = score * max(sureness, min(prompt_covered, question_covered))
        return scores

    def _likeness(self, terms: list[str], ids: NDArray[np.intp]) -> Vectors:
        cosines = unit(_vectors(terms)) @ self._vectors[ids].T
        stems = np.array([self._stem_ids.get(stem(term), -1) for term in terms])
        alike = np.clip((cosines - UNRELATED) / (SYNONYMS - UNRELATED), 0, 1)
        likeness: Vectors = np.maximum(alike, stems[:, None] == self._stems[ids])
        return likeness

    def _weights(self, terms: list[str]) -> Vectors:
        """A word weighs more the more it tells in general, and the fewer of this FAQ's questions have it."""
        size = len(self.entries) + 1
        rarity = [math.log(size / max(self._questions_with[stem(term)], 1)) / math.log(size) for term in terms]
        telling = np.minimum(np.linalg.norm(_vectors(terms), axis=1) / FULL_LENGTH, 1)
        weights: Vectors = (0.15 + np.array(rarity, dtype=np.float32)) * telling
        return weights

    def _ids(self, text: _Text) -> NDArray[np.intp]:
        return np.array([self._term_ids[term] for term in text.terms], dtype=np.intp)


def _terms(text: str) -> list[str]:
    """Words, with compounds split. Chinese gives its characters, and each pair of neighbours."""
    found = words(_CHINESE_ASKING.sub("的", text[:_MAX_CHARS]))[:_MAX_WORDS]
    parts = [part[:40] for word in found for part in _COMPOUND.split(word.removesuffix("'s")) if part]
    pairs = [a + b for a, b in pairwise(parts) if is_cjk(a) and is_cjk(b) and not {a, b} & STOP_WORDS]
    return [part for part in parts if not (is_cjk(part) and part in STOP_WORDS)] + pairs


def _is_incidental(term: str) -> bool:
    """An order number, or two Chinese characters that may not be a word: they count only if the FAQ has them too."""
    return len(term) == 2 if is_cjk(term) else any(char.isdigit() for char in term)


def _read(terms: list[str]) -> _Text:
    content = [term for term in terms if term not in STOP_WORDS] or terms  # "Who are you?" has only stop words
    return _Text(unit(_vectors(terms).sum(axis=0)), list(dict.fromkeys(content)))


def _vectors(terms: Sequence[str]) -> Vectors:
    return np.array([word_vector(term) for term in terms], dtype=np.float32).reshape(-1, SIZE)


def _share(found: Vectors, weights: Vectors) -> float:
    return float(found @ weights) / max(float(weights.sum()), 1e-6)


def _wording(text: str) -> str:
    return " ".join(words(text)) or text.strip()


def _questions_in(text: str) -> list[str]:
    """The last few questions of a message that has several sentences."""
    sentences = split_sentences(text)
    return [sentence for sentence in sentences if sentence.endswith(("?", "？"))][-3:] if len(sentences) > 1 else []
