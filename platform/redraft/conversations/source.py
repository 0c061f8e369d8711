"""One input file, and what its reader makes of it."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from redraft.conversations.limits import MAX_LINE_CHARS
from redraft.conversations.options import ReadOptions
from redraft.conversations.report import FileReport
from redraft.errors import DataError

if TYPE_CHECKING:
    from redraft.storage.places import Place

File: TypeAlias = "Path | Place"

HEAD_CHARS = 2**16
NOT_TEXT = "is not {} text: name its encoding with --encoding, such as cp1252, utf-16 or gb18030"


class Transcript(NamedTuple):
    """A conversation in the native shape, not yet cleaned, validated or merged."""

    line: int
    fields: dict[str, Any]
    subject: str = ""


def alternating(texts: Iterable[str], first: str = "user") -> list[dict[str, Any]]:
    """Messages for a format in which two sides simply take turns."""
    roles = cycle(("user", "assistant") if first == "user" else ("assistant", "user"))
    return [{"role": role, "content": text.strip()} for text, role in zip(texts, roles, strict=False) if text.strip()]


def check_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
        "".encode(encoding)  # base64 and its kin are codecs, but not of text
    except (LookupError, UnicodeError):
        raise DataError(f"--encoding {encoding!r} is not a known text encoding") from None


def locate(location: str | Path) -> File:
    if "://" not in str(location):
        return Path(location)
    from redraft.storage.places import Place  # pyarrow is slow to import

    return Place.at(location, DataError)


def suffix_of(path: File) -> str:
    """`.csv` for both `a.CSV` and `a.csv.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@dataclass
class Source:
    path: File
    options: ReadOptions
    report: FileReport
    unit: str = "line"  # what positions count: a workbook has rows
    is_table: bool = False

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if self.path.name.lower().endswith(".gz") else file

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        is_utf8 = codecs.lookup(self.options.encoding).name == "utf-8"
        with (
            self.open_bytes() as file,
            io.TextIOWrapper(file, "utf-8-sig" if is_utf8 else self.options.encoding) as text,
        ):
            yield text

    @cached_property
    def head(self) -> str:
        """The start of the text, by which its format is recognised."""
        with self.open_text() as file:
            head = file.read(HEAD_CHARS)
        if "\0" in head[:16]:
            raise self.error(NOT_TEXT.format(self.options.encoding))
        return head

    def lines(self) -> Iterator[str]:
        """Every line, with its line break. One that is too long is refused without being read to its end."""
        with self.open_text() as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARS:
                    raise self.error(f"the line is longer than the limit of {MAX_LINE_CHARS:,} characters", number)
                yield line

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, numbered, without their line breaks."""
        return ((number, line.rstrip("\n")) for number, line in enumerate(self.lines(), 1) if not line.isspace())

    @contextmanager
    def naming_failures(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise self.error(NOT_TEXT.format(self.options.encoding)) from None
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None

    def error(self, problem: str, line: int | None = None) -> DataError:
        return DataError(f"{self.path}, {self.unit} {line}: {problem}" if line else f"{self.path}: {problem}")

    def skip(self, reason: str, line: int) -> None:
        self.report.skip(reason, f"{self.unit} {line}")

    def reject(self, problem: str, line: int) -> None:
        """Stops at an invalid record or, with --skip-invalid, counts it."""
        if not self.options.skip_invalid:
            raise self.error(problem, line) from None
        self.report.skip("invalid", f"{self.unit} {line}: {problem}")


@contextmanager
def text_source(path: str | Path, encoding: str = "utf-8") -> Iterator[Source]:
    """A file that holds something other than conversations."""
    check_encoding(encoding)
    file = locate(path)
    source = Source(file, ReadOptions(encoding=encoding), FileReport(str(file)))
    with source.naming_failures():
        yield source
