"""The connection to an OpenSearch server, and what is asked of the server as a whole."""

import logging
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from opensearchpy import OpenSearch, OpenSearchException, SSLError, TransportError

from redraft.conf.schema import OpenSearchConfig
from redraft.errors import ConfigError, IndexUnavailableError

USER_VARIABLE, PASSWORD_VARIABLE = "REDRAFT_OPENSEARCH_USER", "REDRAFT_OPENSEARCH_PASSWORD"

for _name in ("opensearch", "opensearchpy.trace"):  # these log the bodies of requests, which have customers' words
    logging.getLogger(_name).disabled = True


class Server:
    def __init__(self, config: OpenSearchConfig) -> None:
        user, password = os.environ.get(USER_VARIABLE), os.environ.get(PASSWORD_VARIABLE)
        if bool(user) != bool(password):
            raise ConfigError(f"set both {USER_VARIABLE} and {PASSWORD_VARIABLE}, or neither")
        if password and not config.url.startswith("https://"):
            raise ConfigError(f"a password is only sent over https, and index.url is {config.url}")
        if config.ca_file and not Path(config.ca_file).is_file():
            raise ConfigError(f"index.ca_file: there is no file {config.ca_file}")
        self._config = config
        self.client = OpenSearch(
            config.url,
            http_auth=(user, password) if user else None,
            verify_certs=True,
            ca_certs=config.ca_file,
            timeout=config.timeout_seconds,
            max_retries=1,
        )

    def __str__(self) -> str:
        return f"OpenSearch at {self._config.url}"

    def check(self) -> None:
        with self.naming_failures():
            self.client.info()

    def indexes_other_than(self, kept: Collection[str]) -> list[str]:
        """Redraft's own under the prefix, less those of these fingerprints."""
        own = re.compile(rf"{self._config.prefix}-([0-9a-f]{{16}}|facts-[0-9a-f]{{32}})")
        with self.naming_failures():
            names = self.client.indices.get_settings(index=f"{self._config.prefix}-*", name="index.uuid")
        return sorted(name for name in names if (match := own.fullmatch(name)) and match[1] not in kept)

    def delete(self, index: str) -> None:
        with self.naming_failures():
            self.client.indices.delete(index=index, ignore_unavailable=True)

    def delete_rows(self, index: str, rows: Sequence[int]) -> int:
        """Returns how many of them the index had. Its segments are merged, since a deleted row stays in its own."""
        with self.naming_failures():
            if not rows or not self.client.indices.exists(index=index):
                return 0
            query = {"query": {"ids": {"values": list(map(str, rows))}}}
            deleted_count = int(self.client.delete_by_query(index=index, body=query, refresh=True)["deleted"])
            self.client.indices.forcemerge(index=index, max_num_segments=1)
        return deleted_count

    @contextmanager
    def naming_failures(self) -> Iterator[None]:
        try:
            yield
        except SSLError as error:
            raise IndexUnavailableError(f"{self} failed the TLS check (see index.ca_file): {error.error}") from None
        except OpenSearchException as error:
            refused = isinstance(error, TransportError) and isinstance(error.status_code, int)
            cause = f"answered {error.args[0]} {error.args[1]}" if refused else "cannot be reached"
            raise IndexUnavailableError(f"{self} {cause}") from None
