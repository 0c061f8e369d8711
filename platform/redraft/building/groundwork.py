"""What all members and the ranker stand on. It is enough to draft and grade replies without the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from redraft.building.corpus import Corpus
from redraft.building.examples import Example, keep_stored
from redraft.building.holdout import split
from redraft.building.pairs import make_pairs
from redraft.conf.schema import Config, MatcherConfig
from redraft.conversations.faq import FaqEntry
from redraft.ranking.statistics import Counts, Matrix, Statistics, learn_statistics
from redraft.retrieval.matcher import Matcher, MatcherTerms, new_matcher, train_matcher
from redraft.retrieval.pairs import Pair
from redraft.slots.chooser import Chooser, train_chooser
from redraft.slots.guard import Rules
from redraft.storage.weights import weights_of, with_weights
from redraft.text.tokens import words

_ENOUGH = 0.05  # the share of replies that must have facts, a persona or a profile for a member that needs them


@dataclass(frozen=True)
class Groundwork:
    rules: Rules
    matcher_terms: MatcherTerms
    matcher_weights: bytes
    chooser: Chooser
    statistics: Statistics
    pairs: list[Pair]  # of the training examples
    trained: int  # how many of the corpus's examples those are
    ranking: list[Example]
    validation: list[Example]
    present: set[str | None]  # the values of `only_with` that the logs meet

    def matcher(self, config: MatcherConfig) -> Matcher:
        return with_weights(Matcher(self.matcher_terms, config), self.matcher_weights)


class BaseWeights(NamedTuple):
    """The trained part of `Groundwork`. It is written to the workspace, so it must contain no customer text."""

    matcher_terms: MatcherTerms
    matcher_weights: bytes
    chooser_features: list[str]
    chooser_weights: bytes
    counts: Counts
    topics: Matrix
    translation: Matrix


def train_base_weights(corpus: Corpus, config: Config) -> BaseWeights:
    min_customers = config.scrub.min_customers
    training = keep_stored(split(corpus.examples, config.holdout).training)
    matcher = new_matcher(keep_stored(corpus.examples), config.matcher, min_customers)
    train_matcher(matcher, training, config.matcher.epochs, rounds=config.matcher.rounds)
    chooser = train_chooser([case for example in training for case in example.cases], min_customers)
    logged = [corpus.rules.lexicon.words.keys() & words(example.logged) for example in training]
    statistics = learn_statistics(training, logged, min_customers, config.seed)
    return BaseWeights(
        matcher.terms,
        weights_of(matcher),
        chooser.ids.features,
        weights_of(chooser),
        statistics.counts,
        statistics.topics,
        statistics.translation,
    )


def assemble_groundwork(corpus: Corpus, weights: BaseWeights, faq: Sequence[FaqEntry], config: Config) -> Groundwork:
    min_customers = config.scrub.min_customers
    older, ranking, validation = split(corpus.examples, config.holdout)
    training = keep_stored(older)
    return Groundwork(
        corpus.rules,
        weights.matcher_terms,
        weights.matcher_weights,
        with_weights(Chooser(weights.chooser_features), weights.chooser_weights),
        Statistics(weights.counts, weights.topics, weights.translation),
        make_pairs(training, min_customers),
        len(older),
        ranking,
        validation,
        _present(training, has_profile_examples=any(entry.profile_key for entry in faq)),
    )


def final_matcher(groundwork: Groundwork, examples: Sequence[Example], config: MatcherConfig) -> Matcher:
    """Once the ranker is done with the held-out conversations, the matcher may have them. The smaller their share of
    the logs, the less they may move it."""
    matcher, training, recent = (
        groundwork.matcher(config),
        keep_stored(examples[: groundwork.trained]),
        keep_stored(examples[groundwork.trained :]),
    )
    reminders = training[:: max(1, len(training) // (2 * len(recent) or 1))]
    train_matcher(matcher, [*reminders, *recent], epochs=2, rate=1.5 * len(recent) / len(examples))
    return matcher


def _present(examples: Sequence[Example], *, has_profile_examples: bool) -> set[str | None]:
    counts = {
        None: len(examples),
        "facts": sum(bool(example.conversation.facts) for example in examples),
        "persona": sum(bool(example.voice.persona) for example in examples),
        "profile": sum(has_profile_examples or bool(example.voice.profile) for example in examples),
    }
    return {need for need, count in counts.items() if count >= _ENOUGH * len(examples)}
