"""Streams input files through a transform, into one output or a folder of results."""

import collections
import contextlib
import dataclasses
import functools
import itertools
import os
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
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
from gram_cnn.formats.texts import jsonl
from gram_cnn.formats.writing import is_file_per_document, is_folder, write
from gram_cnn.jobs import guard
from gram_cnn.jobs.results import FolderResult, NamedResult, Refused, place
from gram_cnn.jobs.workers import Transform, in_workers

_Result = NamedResult | FolderResult


def _as_lines(transform: Transform, documents: Iterable[Document]) -> Iterator[str]:
    """JSON Lines is made in the workers, since lines are far cheaper to send than documents."""
    return map(jsonl.line, transform(documents))


@dataclasses.dataclass(kw_only=True)
class Job:
    """One run over some inputs. `faults` and `report` tell afterwards how it went.

    Attributes:
        output: A file, "-", or a folder, which gets a result for each input file.
        output_format: By default the extension of `output` decides, or else `default_format`.
        reading: Further keywords of `formats.read`, such as `encoding`.
        load_transform: Gives what replaces the mentions, so those in the inputs are not read.
            It is not called if an earlier run left nothing to do.
        workers: How many processes share the transform's work on a large input.
        shard: (i, n) takes every nth input file, starting with the ith, from 1.
        settings: Whatever else decides the results. Those made otherwise are made again.
        depends_on: Files and folders that decide the results, such as a vocabulary. They count
            among the settings by their contents, and are guarded like the inputs.
        on_fault: Told of each bad record, bad file and refused result. The run goes on.
        on_document: Called for each output, with the index of its file and the number of files.
    """

    output: str
    output_format: str | None = None
    default_format: str | None = None
    input_format: str | None = None
    reading: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    load_transform: Callable[[], Transform] | None = None
    workers: int = 1
    shard: tuple[int, int] = (1, 1)
    settings: str = ""
    depends_on: Sequence[Path] = ()
    on_fault: Callable[[GramCnnError], object] = lambda error: None
    on_document: Callable[[int, int], object] = lambda file, files: None
    faults: int = 0
    report: Report = dataclasses.field(default_factory=Report)

    def __post_init__(self) -> None:
        if not self.output:
            raise UsageError(f"{option('output')} is empty: name a file, a folder, or -.")
        if not 1 <= self.shard[0] <= self.shard[1]:
            raise UsageError(f"{option('shard')} is I/N with I from 1 to N, such as 1/4.")
        path = Path(self.output)
        if self.shard[1] > 1 and not (path.suffix or path.exists() or atomic.is_stream(path)):
            self.output += "/"  # Shards share a folder, and its slash is easily forgotten.
        named = None if is_folder(self.output) else by_extension(path)
        if not (chosen := self.output_format or named or self.default_format):
            raise UsageError(f"{option('output_format')} is required: {', '.join(WRITABLE)}.")
        self._format, self._extension = chosen, require(chosen, WRITABLE, "write").extensions[0]

    def run(self, inputs: Sequence[str | os.PathLike[str]]) -> None:
        """Does the work. A fault in the output or the settings is raised."""
        files = self._list(inputs)
        results: Sequence[_Result]
        if is_folder(self.output) and not is_file_per_document(self.output, self._format):
            results = list(self._due_in_folder(files))
        else:
            results = [self._named_result(files)]
        with contextlib.closing(self._outputs(results, len(files))) as outputs:
            for result in results:
                self._write(result, itertools.takewhile(lambda o: o is not None, outputs))

    def _fail(self, error: GramCnnError) -> None:
        self.faults += 1
        self.on_fault(error)

    def _list(self, inputs: Sequence[str | os.PathLike[str]]) -> list[InputFile]:
        output = None if self.output == "-" else Path(os.path.realpath(self.output))
        files: dict[Path, InputFile] = {}
        for path in map(Path, inputs):
            if path.is_dir() and path.resolve() == output:
                advice = f"Choose another {option('output')}."
                raise GramCnnError(f"{path} is both input and output. {advice}")
            try:
                for file in list_files(path, self.input_format, self.report, output):
                    # `tag . > out.jsonl` finds the file that the shell has just made.
                    if file.path == path or output or not guard.is_new_redirection(file.path):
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

    def _my_share(self, files: list[InputFile]) -> list[InputFile]:
        return files[self.shard[0] - 1 :: self.shard[1]]

    def _named_result(self, files: list[InputFile]) -> NamedResult:
        guard.protect(self.output, [*(file.path for file in files), *self.depends_on])
        shares_a_file = self.shard[1] > 1 and not atomic.is_stream(self.output)
        result = NamedResult(
            path=Path(os.path.realpath(self.output)),
            format=self._format,
            files=self._my_share(files),
            faults=self.faults,
            shard="{}/{}".format(*self.shard) if shares_a_file else "",
        )
        result.check()
        return result

    def _fingerprint(self) -> str:
        # What cannot be read twice, such as a pipe, is new every time.
        contents = [
            checksum(path) if path.is_file() else uuid.uuid4().hex
            for path in guard.files_read(self.depends_on)
        ]
        reading = [self.input_format, sorted(self.reading.items()), self.load_transform is None]
        return repr([__version__, self.settings, self._format, reading, contents])

    def _due_in_folder(self, files: list[InputFile]) -> Iterator[FolderResult]:
        if (folder := Path(self.output)).is_file():
            raise GramCnnError(f"{folder} is a file; expected a folder.")
        read = guard.files_read([*(file.path for file in files), *self.depends_on])
        inputs, settings = set(map(guard.identity, read)) - {None}, self._fingerprint()
        for file in self._my_share(files):
            path = folder / (file.stem + self._extension)
            result = FolderResult(path=path, format=self._format, files=[file], settings=settings)
            if result.is_current():
                self.report.add("files done by an earlier run, skipped")
                continue
            try:
                if guard.identity(path) in inputs:
                    raise Refused(f"{path} is an input. Choose another {option('output')}.")
                result.check()
                yield result
            except Refused as refusal:
                self._fail(refusal)

    def _read(self, file: InputFile, result: _Result, one_of_many: bool) -> Iterator[Document]:
        def fail(error: InputError) -> None:
            result.faults += 1
            self._fail(error)

        annotations = self.load_transform is None
        options = Options(
            on_error=fail, report=self.report, annotations=annotations, **self.reading
        )
        try:
            for document in read_file(file, self.input_format, options, one_of_many):
                result.has_text = result.has_text or bool(document.text.strip())
                yield document
        except InputError as error:
            result.cut_short = True
            fail(error)

    def _transformed(self, documents: Iterator[Document]) -> Iterable[Any]:
        transform = self.load_transform() if self.load_transform else iter
        if self._format == "jsonl":
            transform = functools.partial(_as_lines, transform)
        if self.workers == 1:
            return transform(documents)
        return in_workers(transform, documents, self.workers)

    def _outputs(self, results: Sequence[_Result], listed: int) -> Generator[Any, None, None]:
        """Yields the outputs of each result and then None. One transform spans all the files."""
        pending: collections.deque[int | None] = collections.deque()  # Each document's file.
        numbers, total = itertools.count(), sum(len(result.files) for result in results)

        def documents() -> Iterator[Document]:
            for result in results:
                one_of_many = isinstance(result, NamedResult) and listed > 1
                for file, number in zip(result.files, numbers, strict=False):
                    for document in self._read(file, result, one_of_many):
                        pending.append(number)
                        yield document
                pending.append(None)

        for output in self._transformed(documents()) if total else documents():
            while (number := pending.popleft()) is None:
                yield None
            self.on_document(number, total)
            yield output
        yield from pending

    def _write(self, result: _Result, outputs: Iterable[Any]) -> None:
        target = self.output if isinstance(result, NamedResult) else result.path
        try:
            if self._format == "jsonl":
                with atomic.text_stream(target, result.approve) as stream:
                    stream.writelines(outputs)
            else:
                self.report.update(write(outputs, target, self._format, approve=result.approve))
        except Refused as refusal:
            self._fail(refusal)
