"""Files and folders in, conversations out."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any

from redraft.conversations.cleaning.cleaner import clean
from redraft.conversations.formats.detection import DATA_SUFFIXES, read_file
from redraft.conversations.limits import MAX_MESSAGE_CHARS, TOO_LONG
from redraft.conversations.options import ReadOptions
from redraft.conversations.report import FileReport, ReadReport
from redraft.conversations.schema import Conversation, parse_conversation
from redraft.conversations.source import File, Source, Transcript, check_encoding, locate, suffix_of
from redraft.conversations.vocabulary import identity, real_name
from redraft.errors import DataError

__all__ = ["ReadOptions", "ReadReport", "check_since", "find_files", "read_conversations", "read_files"]

_NOT_DATA = ("readme", "license", "licence", "~$")  # the last is a spreadsheet's lock file


def read_conversations(
    paths: Sequence[str | Path],
    options: ReadOptions | None = None,
    report: ReadReport | None = None,
    require_replies: bool = True,
) -> Iterator[Conversation]:
    """Streams cleaned, merged conversations. Raises `DataError`, naming the file and line, for what it cannot read.

    A file that yields no replies is such an error. If `require_replies` is false, it only sets `FileReport.error`.
    """
    options, report = options or ReadOptions(), report or ReadReport()
    yield from read_files(find_files(paths, report), options, report, require_replies)
    if require_replies and report.files and all(file.error for file in report.files):  # --skip-invalid skipped all
        raise DataError(f"{report.files[0].path}: {report.files[0].error}")
    check_since(options, report)


def read_files(
    files: Sequence[File], options: ReadOptions, report: ReadReport, require_replies: bool = True
) -> Iterator[Conversation]:
    check_encoding(options.encoding)
    since = options.since.replace(tzinfo=options.since.tzinfo or UTC) if options.since else None
    for file in files:
        source = Source(file, options, FileReport(str(file)))
        report.files.append(source.report)
        roles: set[str] = set()
        has_replies = False  # before --since is applied
        for line, conversation in _conversations(source):
            reply_count = conversation.count_replies()
            if not (has_replies := has_replies or reply_count > 0):
                roles.update(message.role for message in conversation.messages if message.content.strip())
            source.report.has_times |= conversation.time is not None
            if since and conversation.time is None:
                source.report.note("Conversations without a time were kept in spite of --since.")
            elif since and conversation.time and conversation.time < since:
                source.skip("older than --since", line)
                continue
            source.report.conversations += 1
            source.report.messages += len(conversation.messages)
            source.report.replies += reply_count
            yield conversation
        source.report.error = None if has_replies else _describe_missing_replies(source, roles)
        if source.report.error and require_replies:
            if not options.skip_invalid or options.is_faq or "invalid" in source.report.skipped:
                raise source.error(source.report.error)
            source.report.skip("file without replies", file.name)


def _describe_missing_replies(source: Source, roles: set[str]) -> str:
    """Why a file yields no replies. `roles` are those of the messages that were read."""
    report = source.report
    skipped = [f"{reason}: {rows.count:,} (first at {rows.first[0]})" for reason, rows in report.skipped.items()]
    if report.error:
        cause = report.error
    elif not roles:
        cause = "every message was left out" if skipped else "it is empty"
    elif {"user", "assistant"} <= roles:
        cause = "no agent's message follows a customer's in the same conversation"
    else:
        cause = f"it has one side only, with no message from {'a customer' if 'assistant' in roles else 'an agent'}"
    problem = "the FAQ has no question with an answer" if source.options.is_faq else "the file has no replies"
    return " ".join([f"{problem}: {cause}.", *([f"Skipped {'; '.join(skipped)}."] if skipped else []), *report.notes])


def check_since(options: ReadOptions, report: ReadReport) -> None:
    if options.since and report.conversations and not any(file.has_times for file in report.files):
        raise DataError("--since was given, but no conversation has a date: name its column with --time-column")


def find_files(paths: Sequence[str | Path], report: ReadReport | None = None) -> list[File]:
    """Every file once, found before any is read so that a mistyped path fails at the start."""
    files: list[File] = []
    for path in map(locate, paths):
        if path.is_file():
            files.append(path)
            continue
        visible = [path / name for name in _names_below(path) if "/." not in f"/{name}"]
        data = list(filter(_is_data, visible))
        if not data:
            raise DataError(f"{path}: the folder has no data files ({' '.join(sorted(DATA_SUFFIXES))})")
        files += data
        if report:
            report.ignored += [str(file) for file in visible if not _is_data(file)]
    return list({file.resolve() if isinstance(file, Path) else str(file): file for file in files}.values())


def _names_below(folder: File) -> list[str]:
    if not isinstance(folder, Path):
        if names := folder.names():
            return names
    elif folder.is_dir():
        return [file.relative_to(folder).as_posix() for file in sorted(folder.rglob("*")) if file.is_file()]
    elif folder.exists():
        raise DataError(f"{folder}: is not a regular file")
    raise DataError(f"{folder}: no such file or folder")


def _is_data(file: File) -> bool:
    return suffix_of(file) in DATA_SUFFIXES and not file.name.lower().startswith(_NOT_DATA)


def _conversations(source: Source) -> Iterator[tuple[int, Conversation]]:
    with source.naming_failures():
        for transcript in read_file(source):
            if source.is_table if source.options.clean is None else source.options.clean:
                clean(transcript, source)
            if not transcript.fields["messages"]:
                source.skip("no messages", transcript.line)
                continue
            try:
                yield transcript.line, _validated(transcript)
            except DataError as error:
                source.reject(str(error), transcript.line)


def _validated(transcript: Transcript) -> Conversation:
    fields: dict[str, Any] = transcript.fields
    if isinstance(fields.get("customer"), str):
        fields["customer"] = identity(fields["customer"])
    for message in fields["messages"]:
        if isinstance(message.get("name"), str):
            message["name"] = real_name(message["name"])
    conversation = parse_conversation(fields).merged()
    if any(len(message.content) > MAX_MESSAGE_CHARS for message in conversation.messages):
        raise DataError(f"{TOO_LONG}, once a speaker's consecutive messages are joined")
    return conversation
