"""Opens the index that a config names."""

from redraft.conf.schema import EmbeddedConfig, OpenSearchConfig
from redraft.retrieval.embedded import EmbeddedIndex
from redraft.retrieval.index import Documents, Index


def open_index(config: EmbeddedConfig | OpenSearchConfig, fingerprint: str, documents: Documents) -> Index:
    """An index of `documents`. On a server, they are loaded if they are not there yet."""
    if isinstance(config, EmbeddedConfig):
        return EmbeddedIndex(documents)
    from redraft.retrieval.opensearch import OpenSearchIndex  # the client is slow to import

    return OpenSearchIndex(config, fingerprint, documents)


def check_server(config: EmbeddedConfig | OpenSearchConfig) -> None:
    """Lets a build fail before its training, not after."""
    if isinstance(config, OpenSearchConfig):
        from redraft.retrieval.opensearch_server import Server

        Server(config).check()
