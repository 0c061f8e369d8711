import platform
import re

import pytest

from redraft.conf.compose import adjust_config, compose_config
from redraft.errors import ConfigError


def test_groups_and_values():
    config = compose_config(["index.prefix=team", "index=opensearch", "generator=none", "train.minutes=5"])
    assert (config.index.prefix, config.generator, config.train.minutes) == ("team", {}, 5)


def test_the_papers_editor_does_not_read_the_context():
    editor = compose_config(["generator=editor_paper"]).generator["editor"]
    assert (editor.reads_context, editor.hidden, editor.min_jaccard, editor.max_jaccard) == (False, 1024, 0.3, 0.7)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.minuets=5", "did you mean 'train.minutes'"),
        ("+minutes=5", "did you mean 'train.minutes'"),
        ("generater=none", "did you mean 'generator'"),
        ("generator=edtior", "did you mean 'editor'"),
        ("generator=[editor,editor_paper]", "names one generator twice"),
        ("train.minutes=soon", "train.minutes: Input should be a valid number"),
        ("train.minutes=[", "cannot read train.minutes=["),
        ("scrub.min_customers=1", "greater than or equal to 3"),
        ("generator.editor.min_jaccard=0.9", "must be below max_jaccard"),
    ],
)
def test_a_mistake_is_named(override, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        compose_config([override])


def test_a_password_is_not_stored_with_the_model():
    with pytest.raises(ConfigError, match=r"index\.url") as error:
        compose_config(["index=opensearch", "index.url=http://me:secret@127.0.0.1:9200"])
    assert "secret" not in str(error.value)


def test_only_index_and_answer_change_after_a_build():
    config = adjust_config(compose_config(), ["index=opensearch", "answer.threshold=0.9"])
    assert (config.index.backend, config.answer.threshold) == ("opensearch", 0.9)
    with pytest.raises(ConfigError, match="cannot change after a build"):
        adjust_config(config, ["retrieve.candidates=5"])


def test_the_platform_folder_does_not_hide_the_standard_library():
    assert platform.python_version().startswith("3.")
