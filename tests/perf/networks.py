"""Times an epoch of `del` and of `progressive` against the same network in a plain PyTorch loop, by CPU time.

    python -m tests.perf.networks [--dataset demo] [--budget standard]

The plain loop is what a tutorial shows: windows copied into a TensorDataset, a DataLoader, float32 and default Adam.
Both sides take the same number of examples, in batches of one size, and neither validates.
"""

import argparse
import copy
import tempfile
import time
from dataclasses import replace

import torch
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

from benchmark.engine.planning.plan import make_plan
from benchmark.study import Study
from benchmark_methods.neural.backbones import Convolutional, MultiScale
from benchmark_methods.neural.examples import Batch
from benchmark_methods.neural.schedule import Schedule
from tests.harness import InProcess

EXAMPLES, ROUNDS = 1024, 7


class PlainParallel(nn.Module):
    """The multi-scale front end as the paper draws it: three convolutions, each with its own batch norm."""

    def __init__(self, fused):
        super().__init__()
        self.pool = fused.pool
        self.branches = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(each.in_channels, each.out_channels, each.kernel_size, padding="same", bias=False),
                nn.BatchNorm1d(each.out_channels),
                nn.ReLU(),
            )
            for each in fused.branches
        )

    def forward(self, x):
        joined = torch.cat([branch(x) for branch in self.branches], dim=1)
        return (functional.avg_pool1d(joined, self.pool) if self.pool > 1 else joined).mT


class PlainConvolutional(nn.Module):
    """The deep ensemble's CNN, with one-dimensional layers."""

    def __init__(self, ours):
        super().__init__()
        self.steps, self.layers, self.dense = ours.steps, nn.Sequential(), ours.dense
        for each in ours.layers[::3]:
            convolution = nn.Conv1d(each.in_channels, each.out_channels, 3, padding=1)
            self.layers.extend([convolution, nn.ReLU(), nn.MaxPool1d(2, ceil_mode=True)])

    def forward(self, x):
        return self.dense(self.layers(self.steps(x).mT).mean(dim=2))


def first_stages(dataset, method, budget, cache):
    settings = {"methods": [method], "tasks": "wear", "splits": "cross-condition", "budget": budget, "device": "cpu"}
    entry = make_plan(Study.resolve(datasets=[dataset], cache_dir=cache, **settings), InProcess()).contenders[0]
    fit = entry.fit(entry.contest.folds[0], seed=0)
    learner = entry.method.entry.function(fit.task, patience=None)
    return learner.begin(fit.train, torch.device("cpu")).members[0].stages


def epoch_seconds(stage):
    """Our epoch and the plain one, each the best of a few rounds in which they take turns."""
    stage = replace(stage, examples=stage.examples.thinned(EXAMPLES))
    plain = copy.deepcopy(stage.network).train()
    plain.mixed_precision = False
    for layer in plain.modules():
        if isinstance(layer, nn.GRU):
            layer.__class__ = nn.GRU
    if isinstance(plain.backbone, MultiScale):
        plain.backbone.parallel = PlainParallel(plain.backbone.parallel)
    if isinstance(plain.backbone, Convolutional):
        plain.backbone = PlainConvolutional(plain.backbone)
    copies = TensorDataset(*(part.contiguous() for part in stage.examples.batch(slice(None))))
    loader, optimiser = DataLoader(copies, stage.recipe.batch, shuffle=True), torch.optim.Adam(plain.parameters())

    def our_epoch():
        stage.run_epoch(Schedule(stage.name, stage.recipe))

    def plain_epoch():
        for x, context, y in loader:
            optimiser.zero_grad()
            functional.mse_loss(plain(Batch(x, context, y)).value[:, 0], y).backward()
            optimiser.step()

    rounds = [(seconds(our_epoch), seconds(plain_epoch)) for _ in range(ROUNDS)]
    return tuple(map(min, zip(*rounds, strict=True)))


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def time_del(dataset, budget, cache):
    """Seconds for an epoch of each of the three base learners: ours, and the plain loop's."""
    each = [epoch_seconds(stage) for stage in first_stages(dataset, "del", budget, cache)]
    return tuple(map(sum, zip(*each, strict=True)))


def time_progressive(dataset, budget, cache):
    """Seconds for an epoch of the first stage: ours, and the plain loop's."""
    return epoch_seconds(first_stages(dataset, "progressive", budget, cache)[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dataset", default="demo:recordings=24")
    parser.add_argument("--budget", default="standard", choices=["standard", "paper"])
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as cache:
        for name, timer in (("del", time_del), ("progressive", time_progressive)):
            ours, plain = timer(arguments.dataset, arguments.budget, cache)
            print(f"{name}: {ours:.3f} s against {plain:.3f} s, {plain / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
