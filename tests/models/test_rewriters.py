"""Each mechanism of the retrieval-guided generators, on a task that is solved with it and not without it."""

import random

import pytest
import torch

from redraft.models.items import Copy, Exemplar, Item, Terms
from redraft.models.layers import Attention
from redraft.models.skeleton import blanked, proxy_labels
from redraft.models.vocabulary import BLANK, UNK
from support.toys import COPY, A, B, C, D, accuracy, best, decoded, drawn, make, solves, train

WORDS = range(4, 36)


def test_seq2seq_looks_words_up_by_attention(monkeypatch):
    def repeat(rng):
        words = rng.sample(WORDS, 4)
        return Item(turns=[words]), words

    assert solves(train(make("seq2seq"), repeat, 250), repeat)
    monkeypatch.setattr(
        Attention, "weights", lambda _, queries, memory: 0 * queries[..., :1] * memory.present_bs[:, None]
    )
    assert not solves(train(make("seq2seq"), repeat, 250), repeat)


@pytest.mark.parametrize(
    ("changes", "clue", "learns"),
    [
        ({"reads_context": False}, "terms", True),
        ({"reads_context": False, "edit_size": 0}, "terms", False),
        ({}, "turns", True),
        ({"reads_context": False}, "turns", False),
    ],
)
def test_the_editor_swaps_in_a_word_only_through_the_mechanism_that_carries_it(changes, clue, learns):
    def swap(rng):
        kept, old, new = map(rng.choice, (A, B, C))
        clues = {"terms": Terms([new]), "turns": [[new]]}
        return Item(prototypes=[Exemplar([kept, old], Terms([old]))], **{clue: clues[clue]}), [kept, new]

    assert solves(train(make("editor", **changes), swap), swap) is learns


def from_both(rng):
    asked, kept, stale = map(rng.choice, (A, B, C))
    return Item([[asked]], Terms([asked]), [Exemplar([kept, stale], Terms([stale]))]), [asked, kept]


@pytest.mark.parametrize(("name", "learns"), [("retnref", True), ("seq2seq", False)])
def test_retnref_reads_the_retrieved_reply(name, learns):
    assert solves(train(make(name), from_both), from_both) is learns


@pytest.mark.parametrize(
    ("name", "retrieved", "sent"),
    [
        ("retnref_plus", [4, 5, 6, 9], [4, 5, 6, 7]),
        ("retnref_plus_plus", [4, 5, 6, 9], [4, 5, 6, 9]),
        ("retnref_plus_plus", [4, 5, 8, 9], [4, 5, 6, 7]),
    ],
)
def test_retnref_plus_plus_restores_what_it_nearly_copied(name, retrieved, sent):
    item = Item([[10]], prototypes=[Exemplar(retrieved)])
    assert decoded(train(make(name), lambda _: (item, [4, 5, 6, 7]), 25, size=2), [item]) == [sent]


def one_fits(rng):
    """Only the exemplar on the same topic has the answer."""
    topics, answers, right = rng.sample(A, 3), rng.sample(C, 3), rng.randrange(3)
    prototypes = [Exemplar([topics[n], answers[n]], Terms([topics[n]]), float(n == right)) for n in range(3)]
    return Item([[], [topics[right]]], Terms([topics[right]]), prototypes), [answers[right]]


@pytest.mark.parametrize("is_weighted", [True, False])
def test_the_exemplar_model_learns_which_exemplar_to_trust_from_its_weighted_objective(is_weighted):
    model = make("exemplar", weighted_share=1.0)
    if not is_weighted:
        model.similarities = lambda items: torch.full((len(items), 3), 1 / 3)
    assert solves(train(model, one_fits, 100), one_fits) is is_weighted


@pytest.mark.parametrize(("joint", "knows_rouge"), [(True, True), (False, True), (True, False)])
def test_re3sum_learns_from_rouge_which_template_to_rewrite(joint, knows_rouge):
    def taught(rng):
        item, target = one_fits(rng)
        blind = [prototype._replace(merit=0.3) for prototype in item.prototypes]
        return item if knows_rouge else item._replace(prototypes=blind), target

    assert solves(train(make("re3sum", joint=joint, unguided=0.0), taught), one_fits) is knows_rouge


@pytest.mark.parametrize("joint", [True, False])
def test_only_in_joint_training_does_ranking_teach_the_rewriters_encoder(joint):
    model, (items, _) = make("re3sum", joint=joint), drawn(one_fits, 4, random.Random(0))
    torch.cat(model.saliencies(items, model.read(model.encoder, [item.context for item in items]))).sum().backward()
    assert any(weight.grad is not None for weight in model.encoder.parameters()) is joint


def test_re3sum_replaces_an_unknown_word_with_the_one_that_it_attends_to():
    def after_the_marker(rng, word=None):
        source, place = rng.sample(range(8, 36), 4), rng.randrange(4)
        source[place] = word or rng.choice([UNK, source[place]])
        source.insert(place, 4)
        return Item([source], prototypes=[Exemplar([5])], copies=[Copy("word")] * 5), [source[place + 1]]

    def unknown(rng):
        item, _ = after_the_marker(rng, UNK)
        return item, [COPY + item.turns[0].index(UNK)]

    assert accuracy(train(make("re3sum"), after_the_marker, 150), unknown) > 0.7  # a guess gets 0.2


@pytest.mark.parametrize("copies", [True, False])
def test_multi_seq2seq_copies_from_either_reply_a_word_that_it_never_wrote(copies):
    def from_one(words):
        def task(rng):
            wanted, replies = rng.randrange(2), rng.sample(words, 2)
            return Item([[4 + wanted]], prototypes=[Exemplar([word]) for word in replies]), [replies[wanted]]

        return task

    model = train(make("multi_seq2seq", copies=copies), from_one([*range(8, 12), *range(COPY, COPY + 4)]))
    chance = (-model.surprisal(*drawn(from_one(range(30, 36)), 100, random.Random(1)))[::2]).exp().mean()
    assert chance > 0.2 if copies else chance < 0.02


def test_proxy_skeletons_keep_the_common_subsequence_without_its_stop_words():
    prototype = [4, 5, 6, 7, 8, 9]
    labels = proxy_labels(prototype, [9, 4, 5, 20, 8], stop_ids={5})
    assert labels == [True, False, False, False, True, False]
    assert blanked(prototype, labels) == [4, BLANK, 8, BLANK]
    assert proxy_labels([5, 6], [4, 5], stop_ids=()) == [True, False]


def stale_word(rng):
    """The edit vector alone says which of the prototype's two words belongs to its old context."""
    asked, words, stale = rng.choice(A), [rng.choice(B), rng.choice(C)], rng.randrange(2)
    return Item([[asked]], Terms([asked]), [Exemplar(words, Terms([words[stale]]))]), [asked, words[1 - stale]]


@pytest.mark.parametrize(("integration", "learns"), [("joint", True), ("cascaded", True), ("whole", False)])
def test_the_skeleton_drops_what_belonged_to_the_old_context(integration, learns):
    model = train(make("skeleton", integration=integration), stale_word, 100)
    assert solves(model, stale_word) is learns
    (shown,) = best(model, [Item([[4]], Terms([4]), [Exemplar([8, 12], Terms([12]))])])
    assert shown.skeleton == ([8, BLANK] if learns else [8, 12])


def test_the_skeleton_reaches_the_output_only_through_the_gate():
    model = make("skeleton")
    model.gate.requires_grad_(False).bias.fill_(100)
    assert not solves(train(model, from_both), from_both)


@pytest.mark.parametrize("rewarded", [16, 17])
def test_policy_gradient_moves_a_cascaded_model_towards_what_the_critic_likes(rewarded):
    def either(rng):
        return from_both(rng)[0], [rng.choice(D[:2])]

    def critic(items, logged, generated, owner):
        return torch.tensor([[0.0, 5.0 if reply == [rewarded] else -5.0, 0.0] for reply in generated]).log_softmax(1)

    model = train(make("skeleton", integration="cascaded"), either, 30)
    model.critic.forward = critic
    items, _ = drawn(either, 50, random.Random(1))
    train(model, either, 40, progress=(model.last_stage, 1.0), size=64)
    assert (-model.surprisal(items, [[rewarded]] * 50)[::2]).exp().mean() > 0.53  # the logs give it a half


def test_the_critic_learns_to_tell_the_logged_reply():
    model = train(make("skeleton", integration="cascaded"), from_both, 60)
    items, targets = drawn(from_both, 100, random.Random(1))
    judged = model.critic(items, targets, [item.prototypes[0].reply for item in items], model)
    assert judged[:, 0].exp().mean() > 0.7
