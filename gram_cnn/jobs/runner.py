"""Streams many input files through a transform, into one output or a folder of results."""

import collections
import contextlib
import dataclasses
import itertools
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gram_cnn import __version__
from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, InputError, UsageError, option
from gram_cnn.files import atomic
from gram_cnn.files.checksums import checksum
from gram_cnn.formats.machinery.companions import with_companions
from gram_cnn.formats.machinery.registry import WRITABLE, by_extension, require
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.machinery.source import Options
from gram_cnn.formats.reading import InputFile, list_files, read_file
from gram_cnn.formats.writing import is_file_per_document, is_folder, write
from gram_cnn.jobs import earlier, guard
from gram_cnn.jobs.ledger import Ledger, place

Transform = Callable[[Iterator[Document]], Iterable[Document]]
"""Yields exactly one document for each that it takes, in order. It may read ahead."""


@dataclasses.dataclass
class _Task:
    """One input file, and how reading it has gone."""

    file: InputFile
    state: str | None = None
    faults: int = 0
    cut_short: bool = False
    blank: bool = True


@dataclasses.dataclass(kw_only=True)
class Job:
    """One run over some inputs. `errors`, `report` and `notes` tell afterwards how it went.

    Attributes:
        output: A file, "-", or a folder, which gets a result for each input file.
        output_format: By default the extension of `output` decides, or else `default_format`.
        reading: Further keywords of `formats.read`, such as `encoding`.
        transform: Replaces the mentions, so those in the inputs are not read. It is not called if
            an earlier run left nothing to do.
        shard: (i, n) takes every nth input file, starting with the ith, from 1.
        settings: Whatever else decides the results. Those made otherwise are made again.
        depends_on: Files and folders that decide the results, such as a vocabulary. They count
            among the settings by their contents, and are guarded like the inputs.
        on_error: Told of each bad record or file. The run goes on.
        on_document: Called for each result, with the index of its file and the number of files.
    """

    output: str
    output_format: str | None = None
    default_format: str | None = None
    input_format: str | None = None
    reading: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    transform: Transform | None = None
    shard: tuple[int, int] = (1, 1)
    settings: str = ""
    depends_on: Sequence[Path] = ()
    on_error: Callable[[InputError], object] = lambda error: None
    on_document: Callable[[int, int], object] = lambda file, files: None
    errors: int = 0
    report: Report = dataclasses.field(default_factory=Report)
    notes: list[str] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.output:
            raise UsageError(
                f"{option('output')} is empty: name a file, a folder, or - for standard output."
            )
        if not 1 <= self.shard[0] <= self.shard[1]:
            raise UsageError(f"{option('shard')} is I/N with I from 1 to N, such as 1/4.")
        path = Path(self.output)
        if self.shard[1] > 1 and not (path.suffix or path.exists() or atomic.is_stream(path)):
            self.output += "/"  # Shards share a folder, and its slash is easily forgotten.
        named = None if is_folder(self.output) else by_extension(path)
        if not (chosen := self.output_format or named or self.default_format):
            raise UsageError(
                f"{option('output_format')} is required: one of {', '.join(WRITABLE)}."
            )
        self._format, self._extension = chosen, require(chosen, WRITABLE, "write").extensions[0]

    def run(self, inputs: Sequence[str | os.PathLike[str]]) -> None:
        """Does the work. A fault in the output or the settings is raised."""
        files = self._list(inputs)
        if is_folder(self.output) and not is_file_per_document(self.output, self._format):
            self._to_folder(files)
        else:
            self._to_one(files)

    def _fail(self, error: InputError, task: _Task | None = None) -> None:
        self.errors += 1
        if task:
            task.faults += 1
        self.on_error(error)

    def _list(self, inputs: Sequence[str | os.PathLike[str]]) -> list[InputFile]:
        output = None if self.output == "-" else Path(os.path.realpath(self.output))
        # `tag . > out.jsonl` finds the file that the shell has just made.
        redirected = None if output else guard.identity("-", dash=1)
        files: dict[Path, InputFile] = {}
        for path in map(Path, inputs):
            if path.is_dir() and path.resolve() == output:
                raise GramCnnError(
                    f"{path} is both input and output. Choose another {option('output')}."
                )
            try:
                for file in list_files(path, self.input_format, self.report, output):
                    if file.path != path and redirected and _is_new(file.path, redirected):
                        continue
                    self.report.add("files named twice, read once", place(file.path) in files)
                    files.setdefault(place(file.path), file)
            except InputError as error:
                self._fail(error)
        # A shell pattern such as corpus/* names both halves of a brat or BioCreative document.
        if self.input_format not in ("text", "lines"):
            for path in list(files):
                for companion in with_companions(path)[1:]:
                    files.pop(companion, None)
        return list(files.values())

    def _mine(self, tasks: list[_Task]) -> list[_Task]:
        return tasks[self.shard[0] - 1 :: self.shard[1]]

    def _read(self, task: _Task, one_of_many: bool) -> Iterator[Document]:
        options = Options(
            on_error=lambda error: self._fail(error, task),
            report=self.report,
            annotations=self.transform is None,
            **self.reading,
        )
        try:
            yield from read_file(task.file, self.input_format, options, one_of_many)
        except InputError as error:
            task.cut_short = True
            self._fail(error, task)

    def _stream(self, tasks: list[_Task], one_of_many: bool) -> Iterator[tuple[int, Document]]:
        """Yields each result with the index of its task. One transform spans all the files."""
        origins: collections.deque[int] = collections.deque()

        def documents() -> Iterator[Document]:
            for index, task in enumerate(tasks):
                for document in self._read(task, one_of_many):
                    task.blank = task.blank and not document.text.strip()
                    origins.append(index)
                    yield document

        if not tasks:
            return
        for document in self.transform(documents()) if self.transform else documents():
            index = origins.popleft()
            self.on_document(index, len(tasks))
            yield index, document

    def _to_one(self, files: list[InputFile]) -> None:
        guard.protect(self.output, [*(file.path for file in files), *self.depends_on])
        target = Path(os.path.realpath(self.output))
        mark = earlier.ShardMark(target, self.shard)
        if not atomic.is_stream(self.output):
            mark.check()
        tasks = self._mine(list(map(_Task, files)))

        def documents() -> Iterator[Document]:
            document = None
            for _, document in self._stream(tasks, len(files) > 1):
                yield document
            if self.errors and document is None:
                raise _Withdrawn

        def settle(draft: Path) -> Path:
            mark.check()  # Again, now that no other writer can come between.
            blank = all(task.blank for task in tasks)
            if (self.errors or blank) and earlier.would_lose(target, draft, self._format):
                if blank:
                    raise GramCnnError(
                        f"there was no text to read, so {self.output} stays as it was."
                    )
                beside = earlier.place_beside(target, draft)
                self.notes.append(
                    f"{self.output} stays as it was, since it may hold documents that could not "
                    f"be read this time. The others are in {beside}."
                )
                return beside
            mark.set()
            return target

        with contextlib.suppress(_Withdrawn):
            self.report.update(write(documents(), self.output, self._format, settle=settle))

    def _fingerprint(self) -> str:
        # What cannot be read twice, such as a pipe, is new every time.
        contents = [
            checksum(path) if path.is_file() else uuid.uuid4().hex
            for path in guard.files_read(self.depends_on)
        ]
        reading = [self.input_format, sorted(self.reading.items()), self.transform is None]
        return repr([__version__, self.settings, self._format, reading, contents])

    def _pending(self, files: list[InputFile], ledger: Ledger) -> list[_Task]:
        read = guard.files_read([*(file.path for file in files), *self.depends_on])
        inputs = set(map(guard.identity, read)) - {None}
        pending = []
        for task in self._mine(list(map(_Task, files))):
            task.state, target = ledger.state(task.file), ledger.result(task.file)
            if ledger.is_done(task.file, task.state):
                self.report.add("files done by an earlier run, skipped")
            elif ledger.is_foreign(task.file) or guard.identity(target) in inputs:
                problem = (
                    f"its result would replace {target}, which is an input or not from an earlier"
                    f" run. Remove that file, or choose another {option('output')}."
                )
                self._fail(InputError(str(task.file.path), None, problem))
            else:
                pending.append(task)
        return pending

    def _to_folder(self, files: list[InputFile]) -> None:
        if os.path.isfile(folder := Path(self.output)):
            raise GramCnnError(f"{folder} is a file; expected a folder.")
        if not files:
            return
        ledger = Ledger(folder, files, self._extension, self._fingerprint())
        self.report.add("results named apart from those of other inputs", ledger.namesakes)
        tasks = self._pending(files, ledger)
        groups = itertools.groupby(self._stream(tasks, False), key=lambda pair: pair[0])
        upcoming = None
        for index, task in enumerate(tasks):
            # Once a later file's document or the end has come, this file has been read.
            upcoming = upcoming or next(groups, (len(tasks), iter(())))
            pairs: Iterable[tuple[int, Document]] = ()
            if upcoming[0] == index:
                pairs, upcoming = upcoming[1], None
            ledger.begin(task.file)
            self._write_result((document for _, document in pairs), task, ledger.result(task.file))
            if not task.faults:
                ledger.finish(task.file, task.state)

    def _write_result(self, results: Iterable[Document], task: _Task, target: Path) -> None:
        def documents() -> Iterator[Document]:
            yield from results
            if task.cut_short:
                raise _Withdrawn

        def settle(draft: Path) -> Path:
            if (task.faults or task.blank) and earlier.would_lose(target, draft, self._format):
                problem = (
                    f"{target} stays as it was, since it may hold documents that could not be "
                    "read this time. Remove it to have only the others."
                )
                self._fail(InputError(str(task.file.path), None, problem), task)
                raise _Withdrawn
            return target

        with contextlib.suppress(_Withdrawn):
            self.report.update(write(documents(), target, self._format, settle=settle))


class _Withdrawn(Exception):
    """Raised within a writer, so that it gives up its draft and an earlier output stays."""


def _is_new(path: Path, identity: tuple[int, int]) -> bool:
    return guard.identity(path) == identity and not path.stat().st_size
