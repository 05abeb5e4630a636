"""Simulated studies with a known truth, judged by the report's own code. Each function gives one outcome a study."""

from types import SimpleNamespace

import numpy as np

from benchmark import registry
from benchmark.scoring.decisions import Changes, Replay
from benchmark.scoring.intervals import rmse_interval, share_interval
from benchmark.scoring.overall import Overall
from benchmark.scoring.paired import Difference
from benchmark.scoring.standings import Standing, Standings
from benchmark.scoring.tools import ToolTotals

ROWS = 10


def squared_errors(rng, methods, tools, spread=0.5, folds=None):
    """Methods × tools. A tool is hard for all methods alike, and each is biased on it in its own way."""
    hardness = np.exp(spread * rng.normal(size=tools) - spread**2)  # its square has mean 1
    bias = rng.normal(size=(methods, tools))
    if folds is not None:
        bias = 0.5 * bias + np.sqrt(0.75) * rng.normal(size=bias.shape)[:, folds]
    return hardness**2 * (bias**2 + rng.chisquare(ROWS, bias.shape) / ROWS) / 2  # so the true RMSE is 1


def near_copies(rng, squares, count):
    """Methods whose errors on each tool are within about 10% of these, with the same true RMSE."""
    return squares * np.exp(0.2 * rng.normal(size=(count, len(squares))) - 0.02)


def of_squares(squares):
    return [ToolTotals(np.ones((1, len(own), 1)), own[None, :, None], None) for own in squares]


def of_classes(rng, rows, right):
    """From tools × classes rows, and each method's chance of being right on each tool. A miss names the next class."""
    missed = rng.binomial(rows, 1 - right[..., None])
    return [ToolTotals(rows[None], own[None], (rows - own + np.roll(own, 1, axis=1))[None]) for own in missed]


def mixed_tools(rng, tools):
    return rng.multinomial(2 * ROWS, [0.35, 0.5, 0.15], tools)


def wear(rng, methods, tools, spread=0.5, worse=1.0):
    """All methods but the first have `worse` times its true RMSE."""
    squares = squared_errors(rng, methods, tools, spread)
    squares[1:] *= worse**2
    return of_squares(squares)


def steady_wear(rng, methods, tools, worse=1.0):
    squares = near_copies(rng, squared_errors(rng, 1, tools)[0], methods)
    squares[1:] *= worse**2
    return of_squares(squares)


def erratic_wear(rng, methods, tools):
    """Equal in truth, but the first is mostly a little better and now and then far worse."""
    squares = squared_errors(rng, methods, tools, spread=0)
    squares[0] *= np.exp(rng.normal(size=tools) - 0.5)
    return of_squares(squares)


def states(rng, methods, tools):
    odds = np.exp(rng.normal(1, 1, tools) + rng.normal(size=(methods, tools)))
    return of_classes(rng, mixed_tools(rng, tools), odds / (1 + odds))


def steady_states(rng, methods, tools, first=0.95, others=0.8):
    right = np.full((methods, tools), others)
    right[0] = first
    return of_classes(rng, mixed_tools(rng, tools), right)


def bearings(rng, methods, tools):
    """Each tool has one class, and a method gets nearly all of its rows right or nearly all wrong."""
    return of_classes(rng, 2 * ROWS * np.eye(3, dtype=int)[np.arange(tools) % 3], rng.beta(0.6, 0.2, (methods, tools)))


def rare_faults(rng, methods, tools, faulty=3):
    """Few tools have a fault, and a method finds a random share of each one's faulty rows."""
    rows = np.array([[30, 10] if tool < faulty else [40, 0] for tool in range(tools)])
    right = np.stack([np.full((methods, tools), 0.99), rng.beta(2, 1, (methods, tools))], axis=-1)
    missed = rng.binomial(rows, 1 - right)
    return [ToolTotals(rows[None], own[None], (rows - own + own[:, ::-1])[None]) for own in missed]


def standings_of(totals):
    """The methods are named by their positions."""
    kind = registry.tasks["wear" if totals[0].predicted is None else "state"].kind
    interval = share_interval if kind.is_classification else rmse_interval
    tools = totals[0].tool_errors
    table = SimpleNamespace(kind=kind, tools=tools, blocks=None, constant=None, baseline=None, is_fair=lambda _: True)
    ranked = sorted(range(len(totals)), key=lambda place: kind.sign * totals[place].score.value)
    scores = [interval(each.score.value, each.score.influence, None) for each in totals]
    return Standings(table, {place: Standing(None, 0, scores[place], {}, 0, totals[place], 0, 0) for place in ranked})


def verdict(totals, blocks=None):
    return Difference(totals[0].score, totals[1].score, blocks).verdict


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def names_a_winner(totals):
    standings = standings_of(totals)
    return all(map(standings.is_beaten, standings.fair[1:]))


def first_has_a_star(totals):
    return 0 in standings_of(totals).best_group


def some_beat_the_last(totals):
    return bool(standings_of(totals).shown_better(range(len(totals) - 1), len(totals) - 1))


def replay(rng, tools, errors, rule=0.55, caution=2.0):
    """Lives of 1 ± 25%. `fixed` changes at the age `rule`; each method `caution` errors before its guess.

    An error of None is a useless sensor: the same rule as `fixed`, with a little noise.
    """
    life = np.exp(0.25 * rng.normal(size=(1, tools)))

    def changes(age):
        return Changes(np.ones_like(life), 1.0 * (age >= life), np.minimum(age, life), life, 5.0)

    def ages(error):
        noise = rng.normal(size=life.shape)
        return rule * np.exp(0.1 * noise) if error is None else life * np.exp(error * (noise - caution))

    found = {"fixed": changes(rule)} | {place: changes(ages(error)) for place, error in enumerate(errors)}
    return Replay(found, None, 5.0, 0)


def claims_a_saving(replayed):
    return replayed.saving_of_best(list(replayed.changes)[1:], "fixed")[1].low > 0


def rate(studies, outcome):
    """The share of seeded studies in which `outcome(rng)` is true."""
    rng = np.random.default_rng(0)
    return float(np.mean([outcome(rng) for _ in range(studies)]))


def overall_covers(studies, datasets, tools, unlike=0.3, seed=0):
    """Whether the intervals of a method's skill and of its win rate hold the truth, as studies × 2.

    unlike: the spread, between data sets, of the logarithm of each method's error over the baseline's.
    """
    rng = np.random.default_rng(seed)
    typical = np.log([0.7, 0.8, 0.9, 1.1, 1])  # the last is the baseline
    names = list("abcde")

    def rmses():
        return np.exp(typical + unlike * rng.normal(size=5) * [1, 1, 1, 1, 0])

    def member():
        totals = of_squares(rmses()[:, None] ** 2 * squared_errors(rng, 5, tools))
        entry = SimpleNamespace(developed_here=False, warnings=(), audited=True, reference=None)
        table = SimpleNamespace(
            baseline="e", tools=range(tools), kind=registry.tasks["wear"].kind, entries=dict.fromkeys(names, entry)
        )
        methods = {name: SimpleNamespace(totals=own) for name, own in zip(names, totals, strict=True)}
        costs = dict.fromkeys(names, SimpleNamespace(fit_seconds=1))
        return SimpleNamespace(table=table, methods=methods, fair=names, costs=costs)

    # A win rate is of errors as they are measured, on so many tools.
    measured = np.array([rmses() ** 2 * squared_errors(rng, 5, tools).mean(axis=1) for _ in range(4000)])
    truths = 1 - np.exp(typical[0]), np.mean(measured[:, :1] < measured[:, 1:])
    outcomes = []
    for _ in range(studies):
        pool = SimpleNamespace(members=[member() for _ in range(datasets)], families=np.arange(datasets)[:, None])
        own = Overall.of(pool).methods["a"]
        outcomes.append(
            [each.low <= truth <= each.high for each, truth in zip((own.skill, own.win_rate), truths, strict=True)]
        )
    return np.array(outcomes)
