"""Trains generators on a build's examples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from threading import Lock

from redraft.batching import batches
from redraft.building.examples import Example
from redraft.building.lists import prompts_of
from redraft.building.profiles import ProfileLessons, with_curated_words
from redraft.building.prototypes import Miner, PrototypeFinder, mine_here
from redraft.conf.schema import Config, GeneratorConfig
from redraft.conversations.faq import FaqEntry
from redraft.models.drafting import Drafter
from redraft.models.generator import Writer
from redraft.models.hub import Architecture
from redraft.models.mmi import Mmi, MmiWeights, message_pieces, reverse_item, reverse_settings
from redraft.models.pretrained import PretrainedConfig
from redraft.models.profile import ProfileConfig
from redraft.models.registry import new_generator, untrained_generator
from redraft.models.views import ProfileView, Prompt, view_of
from redraft.models.vocabulary import Vocabulary, as_piece
from redraft.preprocessing.reader import SceneReader
from redraft.progress import console, meter, track
from redraft.retrieval.search import Search
from redraft.slots.usage import Usage
from redraft.storage.weights import with_weights
from redraft.training.data import Lesson, TrainingData, learn_vocabulary
from redraft.training.job import Checkpoint, Job, Trainer
from redraft.training.mert import NBest, tune_weights

MIN_ROWS = 50
_MAX_VALIDATION, _LARGE_MODELS_VALIDATION = 1000, 48
_MAX_SCENES = 30_000  # the newest; a scene's cells take a hundred times the room of its slotted text
_VOCABULARY_SCENES = 8000
_REVERSE_SHARE = 1 / 3  # of a generator's time, if it has a reverse model
_MERT_LISTS = 300


def trained_part(examples: Sequence[Example]) -> int:
    """How many of `examples` are trained on. The rest validate."""
    return len(examples) - min(len(examples) // 10, _MAX_VALIDATION)


def run_job(job: Job, trainer: Trainer) -> Checkpoint:
    with meter(f"Training the {job.name}") as show:
        checkpoint = trainer(job, lambda now: show(now.progress, f"loss {now.loss:.2f}"))
    best = checkpoint.validation
    console.print(
        f"Trained the {job.name}: validation loss {best.loss:.2f} after {best.epochs:.1f} epochs, "
        f"at {best.examples_per_second:,.0f} examples a second."
    )
    return checkpoint


class GeneratorTrainer:
    def __init__(
        self,
        examples: Sequence[Example],
        search: Search,
        config: Config,
        curated: Sequence[FaqEntry] = (),
        mine: Miner = mine_here,
    ) -> None:
        self.examples, self.search, self.config = examples, search, config
        self.trained, self.curated = trained_part(examples), curated
        self.prototypes = PrototypeFinder(examples, self.trained, search, mine)
        self._preparing = Lock()  # generators that train side by side share their prototypes

    def train(self, name: str, settings: GeneratorConfig, minutes: float, trainer: Trainer) -> Drafter | None:
        """A generator with too little to learn from is left out."""
        with self._preparing:
            vocabulary, data = self._data(settings)
        if len(data.training) < MIN_ROWS or not data.validation:
            return None
        reverse_minutes = minutes * _REVERSE_SHARE * bool(settings.mmi)
        model = self._fit(name, settings, vocabulary, data, minutes - reverse_minutes, trainer)
        drafter = Drafter(name, settings, model, vocabulary, self.config.generate)
        return self._with_mmi(drafter, reverse_minutes, trainer) if settings.mmi else drafter

    def _fit(
        self,
        name: str,
        settings: GeneratorConfig,
        vocabulary: Vocabulary,
        data: TrainingData,
        minutes: float,
        trainer: Trainer,
    ) -> Writer:
        train = settings.training(self.config.train.model_copy(update={"minutes": minutes}))
        untrained = partial(untrained_generator, settings, vocabulary)
        job = Job(name, untrained, data, train, self.config.seed, is_large=settings.is_large)
        return with_weights(new_generator(settings, vocabulary), run_job(job, trainer).weights)

    def _data(self, settings: GeneratorConfig) -> tuple[Vocabulary, TrainingData]:
        needs_scene = view_of(settings, Vocabulary([], [])).needs_scene
        first = max(self.trained - _MAX_SCENES, 0) if needs_scene else 0
        sample = self.examples[max(self.trained - _VOCABULARY_SCENES, 0) if needs_scene else 0 : self.trained]
        vocabulary = learn_vocabulary(self._lessons(sample, needs_scene), settings, self.config.scrub.min_customers)
        if isinstance(settings, ProfileConfig):
            vocabulary = with_curated_words(vocabulary, self.curated)
        if isinstance(settings, PretrainedConfig):
            vocabulary.architecture = Architecture.fetch(settings.name, writes=True).model_dump()
        view, items, targets = view_of(settings, vocabulary), [], []
        for lesson in self._lessons(self.examples[first:], needs_scene):
            item = view.item(lesson.prompt)
            targets.append(view.target(item, lesson.reply))
            items.append(item._replace(copies=()))
        supply = self.prototypes.supply(settings)
        usable = [
            row
            for row, target in enumerate(targets)
            if len(target) <= settings.max_length and (supply is None or supply.serves(row))
        ]
        training = [row for row in usable if first + row < self.trained]
        validation = usable[len(training) :][: _LARGE_MODELS_VALIDATION if settings.is_large else None]
        data = TrainingData(items, targets, training, validation, supply)
        if isinstance(view, ProfileView):
            data = ProfileLessons(view, self.curated, self.search.lexicon).added_to(data, self.examples)
        return vocabulary, data

    def _lessons(self, examples: Sequence[Example], with_scenes: bool) -> Iterator[Lesson]:
        """A scene moves on after its lesson."""
        if not with_scenes:
            yield from (Lesson(e.customer, Prompt(e.situation, e.voice), e.reply) for e in examples)
            return
        reader = SceneReader(self.search.lexicon)
        for _, group in groupby(track(examples, "Reading facts"), lambda example: id(example.conversation)):
            by_position = {example.position: example for example in group}
            for position, scene, _ in reader.walk(next(iter(by_position.values())).conversation):
                if example := by_position.get(position):
                    yield Lesson(example.customer, Prompt(example.situation, example.voice, scene), example.reply)

    def _with_mmi(self, drafter: Drafter, minutes: float, trainer: Trainer) -> Drafter:
        settings, examples = reverse_settings(drafter.settings), self.examples
        messages = [message_pieces(example.situation, settings) for example in examples]
        shared = [
            list(
                Usage(zip((e.customer for e in examples), texts, strict=True)).shared_by(
                    self.config.scrub.min_customers
                )
            )
            for texts in (messages, [map(as_piece, example.template.terms) for example in examples])
        ]
        vocabulary = Vocabulary(shared[0][: settings.max_words], shared[1][: settings.max_words])
        items = [reverse_item(example.template, vocabulary) for example in examples]
        targets = list(map(vocabulary.encode_reply, messages))
        data = TrainingData(items, targets, range(self.trained), range(self.trained, len(examples)))
        reverse = self._fit(f"{drafter.name}-reverse", settings, vocabulary, data, minutes, trainer)
        return self._tuned(drafter, Mmi(settings, reverse, vocabulary))

    def _tuned(self, drafter: Drafter, mmi: Mmi) -> Drafter:
        """With the MMI weights set on the validation turns."""
        drafter, examples = replace(drafter, mmi=mmi), self.examples
        lists, validating = [], {example.id for example in examples[self.trained :]}
        for batch in batches(track(examples[self.trained :][:_MERT_LISTS], "Tuning MMI")):
            founds = self.search([prompt for prompt, _ in prompts_of(batch)], left_out=validating)
            requests = drafter.requests(founds, 1)
            for request, (hypotheses, replies) in zip(requests, drafter.n_best(requests), strict=True):
                if templates := [reply.template for reply in replies]:
                    logged = batch[request.row].template
                    features = mmi.describe(request.found.situation, hypotheses, templates)
                    lists.append(NBest(features, [template.words for template in templates], logged.words))
        return replace(drafter, mmi=replace(mmi, weights=MmiWeights(*tune_weights(lists, self.config.seed))))
