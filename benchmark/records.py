"""What a run says of itself: frozen records that pass from the engine to the report, and are stored as run.json.

A new field needs a default, so that stored results still open.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from .tasks.kind import TaskKind

Status = Literal["ok", "failed", "skipped"]
# The largest unit that never stands on both sides of a fold. Empty where the split was skipped, and in format 1.
HeldOut = Literal["tools", "later recordings", "cases", "recordings", "windows", ""]

TABLE_KEY = ["dataset", "task", "split"]
ROW_KEY = [*TABLE_KEY, "method"]
FIT_KEY = [*ROW_KEY, "seed", "repeat", "fold"]
SHIPPED_REFERENCE = "reference"  # what --against calls the one in the package
FIXED = "fixed"  # in the replay, the method that changes every tool at one age

# The columns of a run's frames. Class probabilities follow a prediction as p_0, p_1, ...
PREDICTION_COLUMNS = [*FIT_KEY, "recording", "window", "case", "tool", "order", "y_true", "y_pred", "y_low", "y_high"]
UNINSPECTED = "y_uninspected"  # a further column under inspect=N: what the same model predicts without inspections
# `fault` is "noise" (with `snr_db`), "lost" or "gain" (with the factor as `amount`). An empty `channel` means all.
NOISY_COLUMNS = [*PREDICTION_COLUMNS, "snr_db", "fault", "channel", "amount"]
FIT_COLUMNS = [*FIT_KEY, "fit_seconds", "predict_seconds", "view_seconds", "predicted", "diagnostics"]
FOLD_COLUMNS = [*TABLE_KEY, "repeat", "fold", "tool", "train", "test"]
# Every recording of every replayed tool. `end` is on the clock: where life ended, or else the last recording.
REPLAY_COLUMNS = [*FIT_KEY, "recording", "tool", "order", "clock", "wear", "end", "ended", "y_pred", "margin", "change"]
CENSORED_COLUMNS = [*FIT_KEY, "recording", "tool", "order", "at_least", "y_pred"]
# `group` is "channel" or "input". `increase` is that of the RMSE, or of 1 − macro-F1, over all folds.
IMPORTANCE_COLUMNS = [*ROW_KEY, "seed", "repeat", "group", "name", "increase"]
# All that a published row keeps: sums for each tool, and for each class if there are any. `loss` is the squared error,
# or the rows of that class that were missed. `predicted` counts the rows that were given that class.
TOTAL_COLUMNS = [*FIT_KEY, "tool", "label", "rows", "loss", "predicted"]

Sketch = tuple[float, ...]  # a few sums of many numbers, which rounding hardly moves


@dataclass(frozen=True, kw_only=True)
class PartRecord:
    """One part of a study file."""

    name: str = ""
    left_out: bool = False  # at this budget, or for its tier
    published: dict[str, dict[str, float]] = field(default_factory=dict)  # by method and metric
    quoted: dict[str, dict[str, float]] = field(default_factory=dict)  # the same, of methods that were not run
    datasets: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    splits: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class StudyRecord:
    """What was asked for. Where merged runs differ in a number, it is text that names each: "0 and 20"."""

    name: str = ""
    about: str = ""
    datasets: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    splits: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    trials: int | str | None = None
    seeds: int | str = 1
    budget: str = "standard"
    device: str = "auto"
    jobs: int | str = 1
    noise: tuple[float, ...] = ()
    parts: tuple[PartRecord, ...] = ()
    tiers: int | str | None = None  # how many were run, where not all


@dataclass(frozen=True, kw_only=True)
class DatasetRecord:
    """A data set as it was run."""

    checksum: str
    run_as: str = ""  # the text that loads it again, where a study gave it another name
    source: str = ""  # a digest, equal for variants of one data set
    inputs: dict[str, Sketch] = field(default_factory=dict)  # of each channel, the features, the settings and the clock
    files: dict[str, str] = field(default_factory=dict)  # each one's SHA-256
    simulated: bool = False
    unit: str = ""  # of wear
    states: tuple[float, ...] = ()
    classes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by task
    channels: tuple[str, ...] = ()
    features: tuple[str, ...] = ()  # ready-made
    rate: float | None = None
    recordings: int = 0
    tools: int = 0
    ordered: bool = False
    limit: float | None = None
    cap: float | None = None
    clock_unit: str = ""
    settings: tuple[str, ...] = ()
    labels_interpolated: bool = False
    facts: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()  # all that `bench check` finds; an entry has those that bear on its score
    suspicions: tuple[str, ...] = ()  # those of the findings that are leaks, proven or suspected


@dataclass(frozen=True, kw_only=True)
class TableRecord:
    """One data set, task and split."""

    dataset: str
    task: str
    split: str
    kind: TaskKind
    unit: str = ""  # of its labels
    leaky: bool | None = None  # by its folds alone; None where the split was skipped
    leak: str = ""
    advice: str = ""  # what would remove that leak
    folds: str = ""  # a digest, equal for tables whose folds hold the same rows
    fingerprint: str = ""  # of its folds' tools and rows, the same on every system
    labels: Sketch = ()
    holds_out: HeldOut = ""
    inspect: int | None = None
    train: int | None = None
    variant_of: str = ""  # the split without `inspect` and `train`, where it has one of them
    pooled_as: str = ""  # the split without `folds`, where it has that: such tables share an overall ranking
    by: str = ""  # the column whose groups of several tools are held out, such as "condition"
    official: bool = False  # it is the publisher's own partition
    unlabelled: int = 0  # rows of the data set that go unscored for want of a label
    passed_over: int = 0  # tested rows with a label that the publisher does not score
    inspections: int = 0  # tested rows that go unscored because their wear was revealed
    censored_tools: int = 0  # tested tools that were not seen to reach their end, in a table with an end of life
    late_cost: float | None = None  # in tools; None where the table was not replayed
    not_replayed: str = ""  # why, where life has an end and yet there is no replay
    unlike_reference: tuple[str, ...] = ()  # the inputs that are not those which its published rows had

    @property
    def key(self) -> tuple[str, str, str]:
        return self.dataset, self.task, self.split


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    """What the search chose in one fold."""

    seed: int
    repeat: int
    fold: str
    params: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ReferenceRow:
    """The figures of a published row that do not follow from its totals."""

    name: str  # in the reference. A run that has a row of that name shows it under another
    metrics: dict[str, float]  # the built-in ones that are defined
    costs: dict[str, float]  # those that are known


@dataclass(frozen=True, kw_only=True)
class EntryRecord:
    """One row of the leaderboard."""

    dataset: str
    task: str
    split: str
    method: str
    run_as: str = ""  # its method and options as they were typed; empty for an estimator
    status: Status = "ok"
    reason: str = ""
    inputs: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()  # the sensors that it saw; empty where it saw none, or they have no names
    variant_of: str = ""  # the method without `channels`, equal for rows that differ in their sensors alone
    trials: int = 0
    seeds: int = 1
    budget: str = "standard"
    network: bool = False
    summary: str = ""
    leaky: bool | None = None  # by its table's folds, its inputs or its teacher's data
    leak: str = ""
    warnings: tuple[str, ...] = ()  # suspected leaks, and nothing else
    baseline: bool = False
    developed_on: tuple[str, ...] = ()  # the data sets on which the method, or a part of it, was designed
    developed_here: bool = False  # this is one of them, so its score is a development score
    hides: tuple[str, ...] = ()  # the built-ins in whose place this row ran a plugin, such as 'method "minirocket"'
    audited: bool = True  # false for predictions that were made elsewhere
    log: str = ""
    hyperparameters: tuple[Hyperparameters, ...] = ()
    metrics: dict[str, float | None] = field(default_factory=dict)  # of plugins
    metric_errors: dict[str, str] = field(default_factory=dict)
    reference: ReferenceRow | None = None  # set where the row was published, and not run here

    @property
    def table_key(self) -> tuple[str, str, str]:
        return self.dataset, self.task, self.split

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.dataset, self.task, self.split, self.method


@dataclass(frozen=True, kw_only=True)
class JobCounts:
    """How a run came by its jobs."""

    computed: int = 0
    cached: int = 0
    failed: int = 0


@dataclass(frozen=True, kw_only=True)
class ReferenceRecord:
    """The reference that a run joined."""

    name: str
    release: str  # of wearbench, when its rows were run
    by_hand: tuple[str, ...] = ()  # its data sets that cannot be downloaded
    lacking: dict[str, str] = field(default_factory=dict)  # those that could not be loaded here, and why


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    """All of run.json, but for its format and the list of outputs."""

    command: str = ""
    study: StudyRecord = field(default_factory=StudyRecord)
    versions: dict[str, str] = field(default_factory=dict)
    hardware: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    jobs: JobCounts = field(default_factory=JobCounts)
    datasets: dict[str, DatasetRecord]
    tables: tuple[TableRecord, ...]
    entries: tuple[EntryRecord, ...]
    reference: ReferenceRecord | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> RunRecord:
        """Read what `to_json` gave. Raises ValueError on anything else."""
        import pydantic

        return pydantic.TypeAdapter(cls).validate_python(stored)
