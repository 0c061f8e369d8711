import pytest

from redraft.errors import RedraftError
from redraft.tuning.space import Space
from redraft.tuning.space_file import shipped_spaces


def space(tmp_path, text, *overrides):
    (tmp_path / "space.yaml").write_text(text)
    return Space.read(str(tmp_path / "space.yaml"), overrides)


@pytest.mark.parametrize("name", shipped_spaces())
def test_every_point_of_a_shipped_space_is_a_config_and_the_defaults_are_one(name):
    shipped = Space.read(name, ["generator=[editor,exemplar,multi_seq2seq,speaker,generative_memory]"])
    configs = shipped.probes()
    assert len(configs) == 32
    assert len({config.model_dump_json() for config in configs}) > 10
    assert shipped.default_point()


def test_the_bands_top_is_always_above_its_bottom_even_if_that_is_fixed():
    fixed = Space.read("jaccard", ["generator.editor.min_jaccard=0.6"])
    assert {config.generator["editor"].max_jaccard for config in fixed.probes()} == {0.7, 0.8, 0.9, 1.0}


def test_keys_of_absent_members_are_left_out():
    assert list(Space.read("k", []).dimensions) == ["retrieve.candidates", "generate.prototypes"]
    assert Space.read("k", ["generator=exemplar"]).config_at({}).generator["exemplar"].k == 5
    with pytest.raises(RedraftError, match="nothing to search"):
        Space.read("persona", []).of_members(["editor"])


def test_a_group_can_be_searched_with_its_keys(tmp_path):
    text = "search:\n  generator: [none, seq2seq]\n  generator.seq2seq.hidden: [32, 64]\n"
    sizes = {tuple(one.hidden for one in config.generator.values()) for config in space(tmp_path, text).probes()}
    assert sizes == {(), (32,), (64,)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("search: {rank.deph: [1, 2]}", "did you mean 'rank.depth'"),
        ("search: {generator.editr.pool: [1, 2]}", "did you mean 'generator.editor.pool'"),
        ("search: {rank.depth: {low: 5, high: 2}}", "rank.depth: low .5. is above high"),
        ("search: {rank.depth: {low: 1}}", "rank.depth > high: Field required"),
        ("search: {rank.depth: []}", "at least 1 item"),
        ("search: {rank.depth: [-1, 0]}", "rank.depth: Input should be greater than 0"),
        ("search: {rank.depth: {low: 1, high: 3, above: seed}}", "must be searched before it"),
        ("search: {holdout.share: [0.1, 0.2]}", "cannot be searched"),
        ("rank.depth: [1, 2]", "rank.depth: Extra inputs"),
        ("search: [", "not valid YAML"),
        ("", "no keys under `search`"),
    ],
)
def test_a_bad_space_names_its_cause(tmp_path, text, cause):
    with pytest.raises(RedraftError, match=cause):
        space(tmp_path, text).probes()
