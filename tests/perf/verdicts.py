"""False claims, power and coverage of the verdicts, in simulated studies: the tables of docs/statistics.md.

Run from the repository's root: python -m tests.perf.verdicts [--studies 1000]
"""

import argparse

import numpy as np

from benchmark.plugins import load_installed
from benchmark.scoring.intervals import rmse_interval, share_interval
from benchmark.scoring.paired import Difference
from tests.scoring import simulated as sim

TOOLS = (6, 8, 16, 30)
OVERALL = ((1, 16, 0), (2, 16, 0.4), (4, 16, 0.1), (4, 8, 0.4), (8, 16, 0.3))


def blocked(rng, tools):
    folds = np.arange(tools) % 4
    return sim.verdict(sim.of_squares(sim.squared_errors(rng, 2, tools, 0, folds)), folds) != "unclear"


def among_copies(rng, tools, copies):
    """A method and its near copies, all with two thirds of the rival's RMSE."""
    ours, theirs = sim.squared_errors(rng, 2, tools, spread=0)
    return sim.some_beat_the_last(sim.of_squares([*sim.near_copies(rng, ours, copies), theirs * 1.5**2]))


def difference_covered(rng, tools):
    a, b = sim.wear(rng, 2, tools, worse=1.5)
    return sim.covers(Difference(a.score, b.score).interval(), -0.5)


def rmse_covered(rng, tools):
    score = sim.wear(rng, 1, tools)[0].score
    return sim.covers(rmse_interval(score.value, score.influence, None), 1)


def f1_covered(rng, tools, truth=sim.states(np.random.default_rng(1), 1, 100_000)[0].score.value):  # noqa: B008
    score = sim.states(rng, 1, tools)[0].score
    return sim.covers(share_interval(score.value, score.influence, None), truth)


def parted(study, **options):
    return lambda rng, tools: sim.verdict(study(rng, 2, tools, **options)) != "unclear"


def found(study, **options):
    return lambda rng, tools: sim.verdict(study(rng, 2, tools, **options)) == "better"


def among(claim, study, methods):
    return lambda rng, tools: claim(study(rng, methods, tools))


def saving(errors, **options):
    return lambda rng, tools: sim.claims_a_saving(sim.replay(rng, tools, errors, **options))


TABLES = {
    "false claim": {
        "two equal methods differ: RMSE": parted(sim.wear),
        "the same, with very uneven tools": parted(sim.wear, spread=1),
        "the same, with even tools that err together in 4 folds": blocked,
        "the same, where one method is erratic": parted(sim.erratic_wear),
        "two equal methods differ: macro-F1": parted(sim.states),
        "the same, with one class for each tool": parted(sim.bearings),
        "the same, with faults on 3 tools": parted(sim.rare_faults),
        "one of 10 equal methods beats the clock: RMSE": among(sim.some_beat_the_last, sim.wear, 11),
        "the same: macro-F1": among(sim.some_beat_the_last, sim.states, 11),
        "one of 5 equal methods is better than all others": among(sim.names_a_winner, sim.wear, 5),
        "a given one of 10 equal methods has no star: RMSE": among(lambda t: not sim.first_has_a_star(t), sim.wear, 10),
        "the same: macro-F1 ": among(lambda t: not sim.first_has_a_star(t), sim.states, 10),
        "one of 5 useless sensors saves on the fixed interval": saving([None] * 5),
        "a bold method saves, though its late changes in truth cancel its gain": saving([0.1], caution=0.85),
    },
    "true claim": {
        "a steady 15% in RMSE": found(sim.steady_wear, worse=1.15),
        "an RMSE of 1 against 1.5, unrelated errors": found(sim.wear, worse=1.5),
        "an RMSE of 1 against 3": found(sim.wear, worse=3),
        "a steady accuracy of 0.95 against 0.80": found(sim.steady_states),
        "a method beats the clock, on even tools": lambda rng, tools: among_copies(rng, tools, 1),
        "the same, among 9 near copies": lambda rng, tools: among_copies(rng, tools, 9),
        "a sensor that knows life to 5% saves on the fixed interval": saving([0.05]),
    },
    "interval covers": {"an RMSE": rmse_covered, "a difference of RMSEs": difference_covered, "a macro-F1": f1_covered},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    for title, cases in TABLES.items():
        print(f"\n| {title} |", *(f"{tools} tools |" for tools in TOOLS))
        print("|---|" + "--:|" * len(TOOLS))
        for name, case in cases.items():
            rates = (sim.rate(studies, lambda rng, case=case, tools=tools: case(rng, tools)) for tools in TOOLS)
            print(f"| {name.strip()} |", *(f"{rate:.1%} |" for rate in rates), flush=True)
    print(
        "\n| data sets | tools in each | their spread | skill is covered | win rate is covered |\n" + "|--:" * 5 + "|"
    )
    load_installed()
    for datasets, tools, unlike in OVERALL:
        skill, win_rate = sim.overall_covers(studies, datasets, tools, unlike).mean(axis=0)
        wins = f"{win_rate:.1%}" if datasets > 1 else ""
        print(f"| {datasets} | {tools} | {unlike:.0%} | {skill:.1%} | {wins} |", flush=True)


if __name__ == "__main__":
    main()
