"""Computes views in one pass over the recordings, a few at a time, and stores each as a file to memory-map."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...cache import Cache, digest
from ...data.checks.duplicates import feature_digests
from ...data.dataset import Dataset
from ...data.sources import Signals, Source
from ...data.survey import Survey
from ...errors import BenchError
from ...learning.ragged import Ragged
from ...registry import OWN_PACKAGES
from ..running.calls import Call, Executor, Failure
from ..running.progress import progress
from .fingerprints import HARNESS, Fingerprints
from .reading import Computed, ReadBatch, read_batch
from .requests import Request
from .stored import Index, Stored, Writer

BATCH = 6  # recordings a call
HASHING_THREADS = 4
LEAST_READING = 60  # seconds a recording, under any --timeout: every method needs the pass that reads them
READER_CODE = f"{HARNESS}.data.formats.signal_files"  # what a data set's own reader may call


class ViewStore:
    """The stored views of one data set."""

    def __init__(
        self,
        dataset: Dataset,
        cache: Cache,
        code: Fingerprints,
        timeout: float | None = None,
        memory: float | None = None,
    ) -> None:
        self.dataset = dataset
        self.cache = cache
        self.code = code
        self.timeout = timeout
        self.memory = memory
        self.ready: dict[Request, Ragged | Failure] = {}
        self.surveys: list[Survey] | None = None
        self._seconds: dict[Request, float] = {}
        self._definition = functools.cache(code.definition)
        self.checksums = self._checksums()
        self.content = self._content()

    def key(self, request: Request) -> str:
        """Covers the recordings' content, the view and its code. Labels play no part."""
        signals = self.dataset.signals
        code = [self._definition(each) if callable(each) else each for each in request.view.code]
        rotation: list[Any] = []
        if signals and request.view.needs_rotation:
            rotation = [signals.speed, list(signals.orders), *signals.orders.values()]
        return digest(self.content, request, code, self._own_code, *rotation, *map(self.key, request.parts))

    def seconds(self, request: Request) -> Array:
        """What each recording takes to become this view, reading aside; 0 where it is not computed."""
        return np.full(len(self.dataset.table), self._seconds.get(request, 0.0))

    def view(self, request: Request) -> Ragged:
        """A view that is ready. One that was not prepared, as in a dry run, is an outline with no values."""
        if isinstance(ready := self.ready.get(request), Ragged):
            return ready
        signals, rows = self.dataset.signals, np.arange(len(self.dataset.table))
        names = request.names(signals.channels) if signals else tuple(map(str, self._ready_made(request)))
        return Ragged(functools.partial(np.zeros, (len(rows), len(names))), rows, rows + 1, names, request.windowing)

    @functools.cached_property
    def digests(self) -> Array:
        """Equal for recordings with the same content, and empty where that is unknown. Needs `prepare` first."""
        if self.surveys is not None:
            return np.array([survey.digest for survey in self.surveys])
        if self.dataset.features is None:
            return np.full(len(self.dataset.table), "")
        return np.array(feature_digests(self.dataset.features.to_numpy(float)))

    def prepare(self, requests: Iterable[Request], executor: Executor) -> None:
        """Survey the recordings, and compute whichever of these views the cache lacks."""
        missing = [request for request in dict.fromkeys(requests) if not self._load(request)]
        if joined := [request for request in missing if request.parts]:
            self.prepare([part for request in missing for part in request.parts or [request]], executor)
            for request in joined:
                self._join(request)
        elif self.dataset.signals is None:
            for request in missing:
                self._from_table(request)
        else:
            self._from_signals(self.dataset.signals, missing, executor)

    def ragged(self, requests: Mapping[str, Request], executor: Executor) -> dict[str, Ragged]:
        """These views, computed if need be. Raises where one fails."""
        self.prepare(requests.values(), executor)
        found = {name: self.ready[request] for name, request in requests.items()}
        if failures := [view.reason for view in found.values() if isinstance(view, Failure)]:
            raise BenchError(failures[0])
        return {name: view for name, view in found.items() if isinstance(view, Ragged)}

    def _ready_made(self, request: Request) -> pd.DataFrame:
        return (self.dataset.with_channels(request.channels) if request.channels else self.dataset).features

    def _from_table(self, request: Request) -> None:
        """Ready-made features. Those of a lost sensor are missing."""
        features = self._ready_made(request)
        names, values = tuple(map(str, features)), features.to_numpy(float, copy=True)
        if request.fault:
            values[:, [request.fault.channel in (None, self.dataset.channel_of(name)) for name in names]] = np.nan
        with contextlib.closing(Writer(self.cache)) as writer:
            writer.add(values, counts=[1] * len(values))
            self._store(request, writer.finish(names))

    def _from_signals(self, signals: Signals, missing: list[Request], executor: Executor) -> None:
        if self.surveys is None and (stored := self.cache.read("views", self._survey_key)):
            self.surveys = [Survey(**survey) for survey in stored]
        shared = [request for request in missing if _shares_the_pass(request)]
        if shared or (self.surveys is None and not all(map(_may_survey, missing))):
            self._shared_pass(signals, shared, executor)
        for request in (each for each in missing if each not in self.ready):
            outcome = self._pass(signals, [request], executor, self._own_terms(request))
            if isinstance(outcome, Failure):
                self.ready[request] = outcome
            elif self.surveys is None:
                self._keep_surveys(outcome)
        if self.surveys is None:
            self._shared_pass(signals, [], executor)

    def _shared_pass(self, signals: Signals, requests: list[Request], executor: Executor) -> None:
        """Raises where a recording cannot be read."""
        surveys = self._pass(signals, requests, executor, self._shared_terms(signals))
        if isinstance(surveys, Failure):
            raise BenchError(f"{self.dataset.name}: {surveys.reason}")
        self._keep_surveys(surveys)

    def _keep_surveys(self, surveys: list[Survey]) -> None:
        self.surveys = surveys
        self.cache.write("views", self._survey_key, [vars(survey) for survey in surveys])

    @property
    def _survey_key(self) -> str:
        return digest("surveys", self.content, self._own_code)

    def _shared_terms(self, signals: Signals) -> Call:
        """A plugin's reader gets workers of its own. `list` holds the place of each batch's function."""
        readers = {_reader_module(source) for source in signals.sources if isinstance(source, Source)}
        foreign = sorted(name for name in readers if name.partition(".")[0] not in OWN_PACKAGES)
        seconds = self.timeout and max(self.timeout, LEAST_READING)
        return Call(list, seconds, code=self.code.snapshot, family=" ".join(foreign))

    def _own_terms(self, request: Request) -> Call:
        view = request.view
        on_gpu = view.uses_gpu and getattr(view, "device", "auto") != "cpu"
        return Call(list, self.timeout, self.memory, self.code.snapshot, family=f"view {view.code}", gpu=on_gpu)

    def _pass(
        self, signals: Signals, requests: list[Request], executor: Executor, terms: Call
    ) -> list[Survey] | Failure:
        """Read every recording. A view that fails is noted, and the others go on."""
        count = len(signals.sources)
        surveys: list[Survey] = []
        failures: list[Failure] = []
        names: dict[Request, tuple[str, ...]] = {}

        def calls() -> Iterator[tuple[int, Call]]:
            for number, begin in enumerate(range(0, count, BATCH)):
                if failures:
                    return
                batch = signals.take(range(begin, min(begin + BATCH, count)))
                read = functools.partial(read_batch, batch, requests, first=number == 0)
                seconds = terms.seconds and terms.seconds * len(batch.sources)
                yield number, replace(terms, function=read, seconds=seconds)

        with contextlib.ExitStack() as stack:
            advance = stack.enter_context(progress(f"Reading {self.dataset.name}", count))
            writers = {request: stack.enter_context(contextlib.closing(Writer(self.cache))) for request in requests}
            for batch in _in_order(executor.run(calls())):
                if isinstance(batch, Failure):
                    failures.append(batch)
                    continue
                for recording in batch.recordings:
                    surveys.append(recording.survey)
                    for request, view in zip(requests, recording.views, strict=True):
                        self._write(request, view, writers[request], len(surveys) - 1)
                for request, named in zip(requests, batch.names, strict=False):
                    if isinstance(named, Failure):
                        self.ready.setdefault(request, named)
                    else:
                        names[request] = named
                advance(len(batch.recordings))
            if failures:
                return failures[0]
            for request in (each for each in requests if each not in self.ready):
                self._store(request, writers[request].finish(names[request]))
        return surveys

    def _write(self, request: Request, view: Computed | Failure, writer: Writer, row: int) -> None:
        if isinstance(view, Computed) and writer.suits(view.items):
            writer.add(view.items, view.seconds)
            return
        failure = view if isinstance(view, Failure) else Failure("Its features differ in number from those before it.")
        where = "" if failure.skipped else f'Recording "{self.dataset.table["recording"].iloc[row]}": '
        self.ready.setdefault(request, replace(failure, reason=where + failure.reason))

    def _join(self, request: Request) -> None:
        found = [self.ready[part] for part in request.parts]
        if failures := [part for part in found if isinstance(part, Failure)]:
            self.ready[request] = failures[0]
            return
        parts = [part for part in found if isinstance(part, Ragged)]
        seconds = sum(self._seconds[part] for part in request.parts)
        with contextlib.closing(Writer(self.cache)) as writer:
            for row in range(len(parts[0].start)):
                writer.add(np.hstack([part.values[part.start[row] : part.stop[row]] for part in parts]), seconds)
            self._store(request, writer.finish([name for part in parts for name in part.names]))

    def _store(self, request: Request, index: Index) -> None:
        self.cache.write("views", self.key(request), vars(index))
        self._open(request, index)

    def _load(self, request: Request) -> bool:
        stored = None if request in self.ready else self.cache.read("views", self.key(request))
        if stored and self.cache.holds_array(stored["sha256"]):
            self._open(request, Index(**stored))
        return request in self.ready

    def _open(self, request: Request, index: Index) -> None:
        stop = np.cumsum(index.counts)
        array = Stored(self.cache.path("arrays", index.sha256), index.dtype, (int(stop[-1]), *index.item))
        self.ready[request] = Ragged(array, stop - index.counts, stop, tuple(index.names), request.windowing)
        self._seconds[request] = index.seconds

    @functools.cached_property
    def _own_code(self) -> str:
        """What stands between a file's samples and a view. The rest of the engine plays no part."""
        return digest(self.code.file(__name__), *(self.code.module(each.__module__) for each in (ReadBatch, Stored)))

    def _checksums(self) -> dict[Path, str]:
        sources = self.dataset.signals.sources if self.dataset.signals else ()
        files = dict.fromkeys([*self.dataset.files, *(each.path for each in sources if isinstance(each, Source))])
        with ThreadPoolExecutor(HASHING_THREADS) as threads:
            return dict(zip(files, threads.map(self._checksum, files), strict=True))

    def _checksum(self, path: Path) -> str:
        try:
            return self.cache.checksum(path)
        except OSError as error:
            raise BenchError(f"{path} cannot be read: {error.strerror}.") from error

    def _content(self) -> str:
        signals, features = self.dataset.signals, self.dataset.features
        if signals is None:
            return "" if features is None else digest(list(features), features.to_numpy(float))
        sources = [self._source_digest(source) for source in signals.sources]
        channels = signals.channels, signals.picked, signals.all_channels
        return digest(sources, channels, signals.rate, signals.steady, signals.steady_from, signals.marked)

    def _source_digest(self, source: Source | Array) -> str:
        if not isinstance(source, Source):
            return digest(np.asarray(source))
        code = self._definition(source.reader), self.code.module(READER_CODE)
        return digest(self.checksums[source.path], code, source.arguments)


def _shares_the_pass(request: Request) -> bool:
    """A method's view or a plugin's feature set has a pass to itself, so that its crash takes nothing else with it."""
    kind, *functions = _packages(request)
    return kind == HARNESS and all(package in OWN_PACKAGES for package in functions)


def _may_survey(request: Request) -> bool:
    """Whether its own pass can give the surveys: no plugin is in it, and no network delays the news of a bad file."""
    return not request.view.uses_gpu and all(package in OWN_PACKAGES for package in _packages(request))


def _packages(request: Request) -> list[str]:
    """Of the view's class, and then of its functions."""
    return [each.__module__.partition(".")[0] for each in request.view.code if callable(each)]


def _reader_module(source: Source) -> str:
    return str(getattr(source.reader, "format", source.reader).__module__)


def _in_order(outcomes: Iterable[tuple[int, Any]]) -> Iterator[Any]:
    early, due = {}, 0
    for number, outcome in outcomes:
        early[number] = outcome
        while due in early:
            yield early.pop(due)
            due += 1
