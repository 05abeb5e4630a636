"""A tool's age at each recording, and whether enough of its past is known. No tool is assumed to be new."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...errors import BenchError
from ..checks.verdict import Verdict, doubtful, withheld
from ..needs import Needs
from ..recordings import Recording
from .life import Cut, Life
from .timeline import NEW_SHARE, Timeline

WHOLE = 0.9  # of a life's recordings
LATE_START = 0.25  # of a life: the latest that a history can begin, after recordings that were of no use
SOME_SKIPPED, MOSTLY_SKIPPED = 0.2, 0.5  # of a tool's age

SAY_NEW = "If the tool is new, say so with --new-tool (in Python, new_tool=True)."


@dataclass(frozen=True)
class Ages:
    """Of one model."""

    timeline: Timeline
    needs: Needs

    def require_clock(self, life: Life, recording: Recording) -> None:
        """Where the clock merely counts recordings, it can be left out once a tool is known."""
        if not self.needs.clock or not math.isnan(recording.clock):
            return
        if recording.timing == "sequence":
            return
        is_known = recording.new_tool or life.is_new or life.cuts
        reads_sensors = self.needs.channels or self.needs.features  # or nothing would show a recording sent twice
        if math.isnan(self.timeline.first_count) or not (is_known and reads_sensors):
            what = "the cutting time so far" if self.timeline.own_clock else "the recording's order in the tool's life"
            raise BenchError(f"The model needs the clock. Give {what} as clock= (on the command line, --clock).")

    def age(self, life: Life, recording: Recording) -> float:
        """In the unit of the model's clock; NaN where that can't be told."""
        last = life.last_in_order
        if not self.timeline.counts_from_first(recording):
            return recording.clock
        if self.timeline.own_clock:
            return recording.clock - (recording.clock if last is None else last.clock - last.age)
        if last is None:
            return 1.0 if math.isnan(self.timeline.first_count) else self.timeline.first_count
        if self.timeline.ties_share_age:
            return last.age if recording.clock == last.clock else last.number + 2
        return last.age + 1

    def skipped(self, life: Life, recording: Recording) -> float:
        """How much of the tool's age lies in gaps between its recordings."""
        last = life.last_in_order
        if last is None:
            return 0.0
        step = recording.clock - last.clock
        is_gap = step > self.timeline.gap and not self.timeline.counts_from_first(recording)
        return last.skipped + step if is_gap else last.skipped

    def start(self, life: Life, recording: Recording) -> Verdict:
        """Whether the life is known from when the tool was new."""
        if life.cuts:
            return life.cuts[0].start
        timeline = self.timeline
        if recording.new_tool or life.is_new or timeline.shows_new(recording):
            return Verdict()
        needs = "The model needs the tool's " + ("recordings since it was new" if self.needs.history else "age")
        if timeline.past_new(recording) > 0 and not timeline.from_first:
            return withheld(f"{needs}, and the first that it was given is at {recording.time:g}. Give earlier ones.")
        has_shared_clock = recording.timing == "dates" or (timeline.from_first and not math.isnan(recording.time))
        if recording.likely_new and not has_shared_clock:
            return doubtful(f"{needs}, and took the first that it was given as that of a new tool. {SAY_NEW}")
        if recording.among >= max(WHOLE * timeline.usual_life, 2):
            return Verdict()
        if recording.among >= max(WHOLE * timeline.short_life, 2):
            return doubtful(f"{needs}, and these {recording.among} recordings may not be its whole life. {SAY_NEW}")
        return withheld(f"{needs}, and nothing shows that it was new at the first recording given. {SAY_NEW}")

    def judge(self, life: Life, cut: Cut, recording: Recording) -> Verdict:
        """Whether the model has all that it needs of the tool's past."""
        needs_start = self.needs.history or (self.needs.clock and self.timeline.counts_from_first(recording))
        if not needs_start:
            return Verdict()
        if cut.is_stray:
            return withheld(f"The clock has run backwards, to {recording.time:g}. Send recordings in order. {SAY_NEW}")
        if cut.start.is_withheld or not (self.needs.history and cut.is_usable):
            return cut.start
        return cut.start + self._judge_root(cut) + self._judge_gaps(life, cut)

    def is_young(self, number: int) -> bool:
        """Whether the recording in this place can stand for the new tool."""
        return number <= max(1, NEW_SHARE * self.timeline.usual_life)

    def _judge_root(self, cut: Cut) -> Verdict:
        if self.is_young(cut.root):
            return Verdict()
        reason = f"The model compares a tool with when it was new, and its first {cut.root} recordings were of no use."
        return doubtful(reason) if cut.root <= LATE_START * self.timeline.usual_life else withheld(reason)

    def _judge_gaps(self, life: Life, cut: Cut) -> Verdict:
        if not cut.skipped:
            return Verdict()
        share = cut.skipped / (cut.age - life.cuts[0].age)
        reason = f"The model needs the tool's history, and has no recordings from {share:.0%} of its life."
        if share > MOSTLY_SKIPPED:
            return withheld(f"{reason} Send every recording, and keep them across restarts with --state.")
        return doubtful(reason) if share > SOME_SKIPPED else Verdict()
