"""A saved model at work: on a whole data set, or on one new recording at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..errors import BenchError
from ..plugins import load_plugins
from . import given
from .answers import Answers
from .checks.settings import outside
from .feature_plugins import require_feature_sets
from .model_file import fingerprint, unpack
from .needs import Needs
from .predicting import Predictor
from .recordings import Recording
from .sensing import Sensing
from .tools.ages import Ages
from .tools.life import Cut, Life
from .tools.memory import Memory, StateFile
from .tools.tracking import Tracker

if TYPE_CHECKING:
    import pandas as pd

    from .cards import Answered

ALONE = -1  # the number of the life of a recording without an order, which is not remembered


def load(
    model: str | Path, *, plugins: Iterable[str | Path] | None = None, state: str | Path | None = None
) -> SavedModel:
    """Open a model that `bench fit` saved. No code in the file is run; a plugin's model needs that plugin.

    state: a file that keeps each tool's history and inspections across restarts. It is made if need be.
    """
    load_plugins(plugins)
    return SavedModel(Path(model), None if state is None else Path(state))


class SavedModel:
    """A fitted method with its preprocessing. `card` says what it was trained on, and its score on unseen tools."""

    def __init__(self, path: Path, state: Path | None = None) -> None:
        self.card, content = unpack(path)
        model, requests, checks, timeline = (content[name] for name in ("model", "requests", "checks", "timeline"))
        require_feature_sets(self.card, content, str(path))
        self._needs = Needs.from_card(self.card["needs"])
        self._sensing = Sensing(self.card, self._needs, requests, checks)
        self._tracker = Tracker(Ages(timeline, self._needs), checks, self.card["ranges"])
        self._predictor = Predictor(model, self._needs, requests, timeline.own_clock)
        self._answers = Answers(self.card, model.task, content.get("life_curve"))
        self._has_state = state is not None
        self._memory = Memory() if state is None else StateFile(state, fingerprint(path))

    def __repr__(self) -> str:
        return f"<SavedModel: {self.card['method']} for {self.card['task']}, trained on {self.card['dataset']['name']}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def predict(self, data: Any, *, inspections: bool = False, new_tool: bool = False, **settings: Any) -> pd.DataFrame:
        """Predict every recording of a card, a DataFrame or a `Dataset`. A withheld prediction is NaN.

        Each tool's history is its earlier recordings in `data`, after those in the state file if there is one.
        The table's `attrs["notes"]` says what was left out of the data, such as rows whose file is missing.

        inspections: reveal each measured wear to its tool's later recordings. Otherwise labels are ignored.
        new_tool: each tool is new at its first recording in `data`, whatever its clock says.
        settings: jobs, data_dir and cache_dir.
        """
        return self.predict_table(data, inspections=inspections, new_tool=new_tool, **settings).frame()

    def predict_table(self, data: Any, *, inspections: bool, new_tool: bool, **settings: Any) -> Answered:
        """What `predict` gives, as plain rows."""
        from .cards import Answered, CardReader

        if inspections:
            self._require_inspectable()
        reader = CardReader.open(data, self._sensing, self._tracker.ages.timeline, inspections, settings)
        rows: list[dict[str, Any]] = []
        memory = self._memory if self._has_state else Memory()
        for names, recordings in reader.batches(new_tool=new_tool):
            rows += [name | answer for name, answer in zip(names, self._answer(recordings, memory), strict=True)]
            if not self._has_state:  # the other tools are done
                memory.lives = {tool: life for tool, life in memory.lives.items() if tool == recordings[-1].tool}
        return Answered(rows, list(reader.dataset.notes))

    def predict_one(
        self,
        recording: Any = None,
        *,
        tool: Any,
        clock: Any = None,
        settings: Mapping[str, Any] | None = None,
        wear: float | None = None,
        new_tool: bool | None = None,
    ) -> dict[str, Any]:
        """Predict a tool's next recording, and remember it as that tool's history. A withheld prediction is NaN.

        recording: a file, channels × samples at the model's rate, or its channels or ready-made features by name.
        clock: the cutting time so far. Where training had no clock of its own, the recording's order or date.
        wear: measured after this recording. It corrects the tool's later predictions.
        new_tool: whether this is a new tool's first recording. Left out, the clock must show it. With neither a clock
            nor a state file, a tool's first recording is taken as new, and what rests on that is doubtful.
        """
        if wear is not None:
            self._require_inspectable()
        settings = settings or {}
        time, timing = given.clock(clock, self.card)
        arrived = Recording(
            tool=given.text(tool),
            settings=given.settings(settings, self._needs, self.card["ranges"]),
            clock=time,
            timing=timing,
            wear=given.wear(wear),
            new_tool=bool(new_tool),
            likely_new=new_tool is None and not self._has_state,
            sensed=self._sensing.of_given(recording, settings),
        )
        return self._answer([arrived], self._memory)[0]

    def forget(self, tool: Any) -> None:
        """Say that a tool was changed: its history is dropped, and the next recording of that name is a new tool's."""
        name = given.text(tool)
        with self._memory.updating():
            self._memory.keep_life(name, Life(self._memory.life(name).number + 1, is_new=True))

    def close(self) -> None:
        """Let go of the state file."""
        self._memory.close()

    def _answer(self, recordings: Sequence[Recording], memory: Memory) -> list[dict[str, Any]]:
        with memory.updating():
            cuts: list[Cut] = []
            changed: dict[Cut, tuple[str, Life]] = {}
            for recording in recordings:
                life, cut = self._admit(recording, memory)
                cuts.append(cut)
                if cut.answer is None or _inspect_again(life, cut, recording):
                    changed[cut] = recording.tool, life
            self._fill_answers([(life, cut) for cut, (_, life) in changed.items() if cut.answer is None])
            for cut, (tool, life) in changed.items():
                if self._predictor.can_drop_items(cut):
                    cut.items = {}
                if life.number != ALONE:
                    memory.keep_cut(tool, life, cut)
        return [dict(cut.answer or {}) for cut in cuts]

    def _admit(self, recording: Recording, memory: Memory) -> tuple[Life, Cut]:
        if recording.timing == "unordered":
            return self._tracker.admit(Life(ALONE), recording)
        life, cut = self._tracker.admit(memory.life(recording.tool), recording)
        memory.keep_life(recording.tool, life)
        return life, cut

    def _fill_answers(self, new: list[tuple[Life, Cut]]) -> None:
        predictions = self._predictor.predict([(life, cut) for life, cut in new if not cut.verdict.is_withheld])
        for _, cut in new:
            prediction = None if cut.verdict.is_withheld else predictions[cut]
            beyond = outside(self.card["ranges"], self._tracker.context(cut))
            cut.answer = self._answers.of(prediction, cut.verdict, beyond, cut.age)

    def _require_inspectable(self) -> None:
        model = self._predictor.model
        if self.card["format"] == 1:
            raise BenchError("A model of format 1 cannot use inspections. Fit it again.")
        if model.correction is None and model.informed_interval is None and not hasattr(model.learner, "condition"):
            raise BenchError("The model cannot use inspections: its training had no order, or no wear that it follows.")


def _inspect_again(life: Life, cut: Cut, recording: Recording) -> bool:
    """Enter the wear that comes with a recording which is sent again. Says whether anything changed."""
    if math.isnan(recording.wear) or recording.wear == cut.wear or life.by_key.get(cut.key) is not cut:
        return False
    life.inspect(cut, recording.wear)
    cut.items = recording.sensed.items
    return True
