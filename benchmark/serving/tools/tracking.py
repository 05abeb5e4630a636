"""Gives each new recording its place in its tool's life, and its verdict."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass, replace

import numpy as np

from ..checks.sensors import SensorChecks
from ..checks.settings import CLOCK, Ranges, judge_settings
from ..checks.steps import GAIN_LASTS
from ..checks.verdict import Verdict
from ..recordings import Recording
from .ages import Ages
from .life import Cut, Life

STRAYS = 3  # so many recordings in a row from before the last one are another tool's


@dataclass(frozen=True)
class Tracker:
    """Of one model."""

    ages: Ages
    checks: SensorChecks | None
    ranges: Ranges

    def admit(self, life: Life, recording: Recording) -> tuple[Life, Cut]:
        """The tool's life from now on, and the recording's cut. One that was sent before gives its old cut."""
        key = _key(recording)
        if known := _sent_before(life, key, recording):
            return life, known
        self.ages.require_clock(life, recording)
        if life.cuts and self._is_another_tool(life, recording):
            life = life.next_life()
        cut = Cut(
            number=len(life.cuts),
            key=key,
            clock=recording.clock,
            order=recording.order,
            settings=recording.settings,
            wear=recording.wear,
            values=recording.sensed.values,
            items=recording.sensed.items,
            age=self.ages.age(life, recording),
            skipped=self.ages.skipped(life, recording),
            start=self.ages.start(life, recording),
            is_stray=_ran_backwards(life, recording),
        )
        of_sensors = self._link(life, cut, recording)
        if not (of_sensors.is_ok or cut.is_sound):
            of_sensors = replace(of_sensors, unsound=True)
        of_past = self.ages.judge(life, cut, recording)
        cut.verdict = of_sensors + of_past + judge_settings(self.ranges, self.context(cut))
        life.add(cut)
        return life, cut

    def context(self, cut: Cut) -> dict[str, float | str]:
        """Its settings, and its age where the model reads that."""
        return {**cut.settings, CLOCK: cut.age} if self.ages.needs.clock else dict(cut.settings)

    def _is_another_tool(self, life: Life, recording: Recording) -> bool:
        if recording.new_tool:
            return True
        if not _ran_backwards(life, recording):
            return False
        if self.ages.timeline.shows_new(recording):
            return True
        strays = sum(cut.is_stray for cut in life.cuts[1 - STRAYS :]) + 1
        return strays >= STRAYS and not self.ages.timeline.counts_from_first(recording)

    def _link(self, life: Life, cut: Cut, recording: Recording) -> Verdict:
        """Judge its sensors against the tool's earlier recordings, and settle which of those are its history."""
        flaws, novelty = recording.sensed.flaws, recording.sensed.novelty
        alone = flaws + novelty
        cut.root, cut.is_usable = cut.number, not alone.is_withheld
        if alone.is_withheld or cut.is_stray:
            return alone
        sound, last = life.last_sound, life.last_usable
        if sound is None or last is None:
            return self._link_first(cut, last, alone if not alone.is_ok else self._judge_first(cut, recording))

        step = self._judge_step(cut, sound)
        cut.doubted_until = cut.number + step.lasts
        goes_on = last is not sound and self._judge_step(cut, last).is_ok  # from the doubtful one before it
        if goes_on and not step.is_ok:
            cut.doubted_until = min(last.doubted_until, cut.number + max(step.lasts, GAIN_LASTS))
        has_settled = not step.is_ok and cut.number >= cut.doubted_until
        if has_settled:
            step = Verdict()
        # A tool that wears on beyond the trained range, step by step, is unusual but its recordings are sound.
        is_gradual = self.checks is not None and self.checks.steps is not None
        cut.is_sound = flaws.is_ok and step.is_ok and (novelty.is_ok or is_gradual)
        _follow(cut, last if has_settled or (goes_on and not cut.is_sound) else sound)
        if step.is_ok:
            return alone
        return flaws + replace(step, sharp_rise=step.sharp_rise or novelty.sharp_rise)

    def _link_first(self, cut: Cut, last: Cut | None, verdict: Verdict) -> Verdict:
        """The tool has no sound recording yet. Its doubtful ones serve as a history until one shows them wrong."""
        cut.is_sound = verdict.is_ok
        if last is None or (cut.is_sound and self.ages.is_young(cut.number)):
            return verdict
        step = self._judge_step(cut, last)
        if cut.is_sound and not step.is_ok and not step.sharp_rise:
            return verdict
        _follow(cut, last)
        cut.is_sound = cut.is_sound and step.is_ok
        return verdict + step

    def _judge_first(self, cut: Cut, recording: Recording) -> Verdict:
        if self.checks is None or cut.values is None:
            return Verdict()
        age = math.nan if self.ages.timeline.counts_from_first(recording) else cut.age
        return self.checks.judge_first(cut.values, age)

    def _judge_step(self, cut: Cut, earlier: Cut) -> Verdict:
        if self.checks is None or cut.values is None or earlier.values is None or _settings_differ(cut, earlier):
            return Verdict()
        cuts = cut.number - earlier.number
        if cut.skipped > earlier.skipped:
            cuts += math.ceil((cut.skipped - earlier.skipped) / self.ages.timeline.gap)
        place = earlier.number if earlier.start.is_ok else math.inf
        return self.checks.judge_step(cut.values, earlier.values, cuts, place)


def _sent_before(life: Life, key: str, recording: Recording) -> Cut | None:
    """One that is now said to be a new tool's is the same only if it already began a life as that."""
    if not recording.new_tool:
        return life.by_key.get(key) or life.before.get(key)
    first = life.cuts[0] if life.cuts else None
    return first if first and first.key == key and first.start.is_ok else None


def _follow(cut: Cut, parent: Cut | None) -> None:
    if parent is not None:
        cut.parent, cut.root = parent.number, parent.root


def _ran_backwards(life: Life, recording: Recording) -> bool:
    last = life.last_in_order
    if last is None:
        return False
    if math.isnan(recording.clock + last.clock):
        return recording.order < last.order
    return recording.clock < last.clock


def _settings_differ(cut: Cut, earlier: Cut) -> bool:
    """In those that both have. NaN is the same as NaN here."""
    return any(str(value) != str(earlier.settings.get(name, value)) for name, value in cut.settings.items())


def _key(recording: Recording) -> str:
    values = recording.sensed.values
    with np.errstate(over="ignore"):
        content = b"" if values is None else values.astype(np.float32).tobytes()
    context = repr((recording.time, recording.place, sorted(recording.settings.items())))
    return hashlib.sha256(content + context.encode()).hexdigest()[:32]
