"""Time and size of the report of 40 methods × 5 splits × 3 data sets, on made-up predictions.

Run from the repository's root: python -m tests.perf.report [--task state] [--tools 16] [--cuts 100]
With --one-table it is 8 methods on one data set and split: try --tools 1000 --cuts 200.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from benchmark.report.write import write_report
from tests.report.made_up import made_up


def seconds_to_open(page: Path, browser: str) -> tuple[float, float]:
    """By the clock, and of the CPU in the page's main thread."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=browser).new_page()
        session = tab.context.new_cdp_session(tab)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.evaluate("new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))")
        wall = time.perf_counter() - start
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        return wall, metrics["ThreadTime"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="wear", choices=["wear", "state"])
    parser.add_argument("--tools", type=int, default=16)
    parser.add_argument("--cuts", type=int, default=100)
    parser.add_argument("--one-table", action="store_true")
    parser.add_argument("--out", type=Path, help="keep the report here")
    arguments = parser.parse_args()
    splits = ("tool",) if arguments.one_table else ("mixed-windows", "mixed", "case", "tool", "loco:by=condition")
    others = range(6 if arguments.one_table else 38)
    results = made_up(
        {"dummy": 0.3, "clock": 0.1} | {f"method-{number}": 0.07 + 0.005 * number for number in others},
        datasets=("mill",) if arguments.one_table else ("mill", "lathe", "drill"),
        tasks=(arguments.task,),
        splits=splits,
        tools=arguments.tools,
        cuts=arguments.cuts,
        diagnostics=True,
    )
    with tempfile.TemporaryDirectory() as scratch:
        page = (arguments.out or Path(scratch)).resolve() / "leaderboard.html"
        wall, cpu = time.perf_counter(), time.process_time()
        write_report(results, page.parent)
        print(f"{results}: written in {time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)")
        print(f"{page.name}: {page.stat().st_size / 1e6:.1f} MB")
        if browser := shutil.which("chromium"):
            print("opened in {:.1f} s ({:.1f} s of CPU)".format(*seconds_to_open(page, browser)))


if __name__ == "__main__":
    main()
