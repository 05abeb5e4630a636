"""A tool's age and history: one recording at a time, across restarts, and never assuming that it is new."""

import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark import BenchError
from tests.serving.shop import assert_same, feed, new_tool, quickly_fitted, shop, spoilt


def rebuilt(dataset, order, **fields):
    table = dataset.table[["tool", "feed", "wear"]].assign(order=order)
    return benchmark.Dataset.build(table, signals=dataset.signals, settings=("feed",), unit="mm", **fields)


def dated(dataset, first_day=19_000):
    return rebuilt(dataset, first_day + 2.0 * np.arange(len(dataset.table)), order_is_date=True)


@pytest.mark.parametrize("method", ["linear:inputs=all", "gp:monotone=true", "auto", "linear"])
def test_one_at_a_time_across_restarts_gives_what_the_whole_card_gives(tmp_path, method):
    path = quickly_fitted(shop(), f"{method}:features=lstm", tmp_path / "model")
    tools = spoilt(shop(tools=2, seed=1), {3: lambda cut: cut * 0, 6: lambda cut: cut / 2, 14: lambda cut: cut * 3})
    measured = tools.table["wear"].where(tools.table["order"].isin([3, 7]))
    tools = replace(tools, table=tools.table.assign(wear=measured))
    whole, answers = benchmark.load(path).predict(tools, inspections=True), {}
    for row in tools.table.sort_values("order").index:  # the tools take turns
        with benchmark.load(path, state=tmp_path / "state") as model:
            answers[row] = feed(model, tools, [row], wear=measured[row]).iloc[0].to_dict()
    assert_same(pd.DataFrame([answers[row] for row in range(20)]), whole)


def test_a_card_may_come_in_parts(of_history, tmp_path):
    life = new_tool()
    with benchmark.load(of_history, state=tmp_path / "state") as model:
        parts = [model.predict(life.take(rows)) for rows in (np.arange(6), np.arange(4, 10))]
    assert_same(pd.concat([parts[0], parts[1][2:]]), benchmark.load(of_history).predict(life))


def test_sending_a_recording_twice_changes_nothing(of_history, tmp_path):
    life, state = new_tool(), tmp_path / "state"
    with benchmark.load(of_history, state=state) as model:
        first = feed(model, life, range(5))
        before = state.read_bytes()
        assert_same(feed(model, life, [4, 0, 2]), first.iloc[[4, 0, 2]])
        assert_same(feed(model, life, [0], new_tool=True), first[:1])
        assert state.read_bytes() == before


def test_a_card_that_starts_in_mid_life_is_withheld_by_a_model_that_needs_the_start(of_history, of_sensors):
    latest = new_tool().take([8, 9])
    found = benchmark.load(of_history).predict(latest)
    assert list(found["status"]) == ["withheld"] * 2
    assert "is at 9" in found["reason"][0]
    assert list(benchmark.load(of_sensors).predict(latest)["status"]) == ["ok"] * 2


def test_dates_and_row_numbers_do_not_show_that_a_tool_is_new(of_history, tmp_path):
    on_dates = quickly_fitted(dated(shop()), "linear:features=lstm:inputs=all", tmp_path / "model")
    expected = benchmark.load(of_history).predict(new_tool())["y_pred"]
    for path in (of_history, on_dates):
        model, life = benchmark.load(path), dated(new_tool(), first_day=20_000)
        np.testing.assert_allclose(model.predict(life)["y_pred"], expected)
        assert set(model.predict(life.take([8, 9]))["status"]) == {"withheld"}
        np.testing.assert_allclose(model.predict(life.take([0, 1]), new_tool=True)["y_pred"], expected[:2])
        by_row = rebuilt(new_tool().take([8, 9]), [1, 2], order_is_row=True)
        assert set(model.predict(by_row)["status"]) == {"withheld"}
        assert feed(model, life, [0], clock="2024-05-01")["status"][0] == "withheld"
        again = [feed(model, life, [row], clock=f"2024-05-0{row + 1}", new_tool=row == 0) for row in range(3)]
        np.testing.assert_allclose(pd.concat(again)["y_pred"], expected[:3])


def test_a_model_without_sensors_counts_rows_and_cuts_that_share_a_date(tmp_path):
    model, life = benchmark.load(quickly_fitted(shop(), "clock", tmp_path / "model")), new_tool()
    expected = model.predict(life)
    assert_same(model.predict(rebuilt(life, np.arange(1, 11), order_is_row=True)), expected)
    assert_same(model.predict(rebuilt(life, 20_000 + np.arange(10) // 3, order_is_date=True)), expected)


def test_a_clock_that_starts_again_is_a_new_tool(of_history):
    model, old, new = benchmark.load(of_history), shop(tools=1, seed=3), new_tool()
    last = feed(model, old, range(10))[-1:]
    early = feed(model, new, range(3))
    assert_same(feed(model, old, [9]), last)  # sent again, late
    assert_same(pd.concat([early, feed(model, new, range(3, 10))]), model.predict(new))


def test_a_recording_out_of_order_is_withheld_and_spoils_nothing(of_history):
    model, life = benchmark.load(of_history), new_tool()
    feed(model, life, range(7))
    assert "backwards" in feed(model, shop(tools=1, seed=3), [4])["reason"][0]
    assert_same(feed(model, life, range(7, 10)), model.predict(life)[7:])


def test_another_tool_whose_first_cuts_were_missed_never_inherits_the_history(of_history):
    model = benchmark.load(of_history)
    feed(model, shop(tools=1, seed=3), range(7))
    assert set(feed(model, new_tool(), range(3, 10))["status"]) == {"withheld"}


def test_the_first_cut_alone_does_not_make_up_for_a_lost_history(of_history):
    assert list(feed(benchmark.load(of_history), new_tool(), [0, 8])["status"]) == ["ok", "withheld"]


def test_without_a_clock_the_user_must_say_that_a_tool_is_new(tmp_path):
    path = quickly_fitted(shop(), "linear:features=lstm:inputs=sensors+history", tmp_path / "model")
    life, model = new_tool(), benchmark.load(path)
    expected = model.predict(life)[:3]
    with benchmark.load(path, state=tmp_path / "state") as kept:
        assert feed(kept, life, [4], clock=None)["status"][0] == "withheld"
        kept.forget("T0")
    with benchmark.load(path, state=tmp_path / "state") as kept:
        assert_same(feed(kept, life, range(3), clock=None), expected)
    in_memory = feed(model, life, range(3), clock=None)
    np.testing.assert_allclose(in_memory["y_pred"], expected["y_pred"])
    assert set(in_memory["status"]) == {"doubtful"}


def test_cuts_are_counted_on_where_the_clock_is_left_out(of_history):
    model, life = benchmark.load(of_history), new_tool()
    with pytest.raises(BenchError, match=r"the recording's order .* as clock="):
        feed(model, life, [0], clock=None)
    counted = [feed(model, life, [row], clock=None, new_tool=row == 0) for row in range(4)]
    assert_same(pd.concat(counted), model.predict(life)[:4])


def test_an_inspection_corrects_later_predictions_alone_and_may_be_entered_afterwards(of_sensors):
    model, life = benchmark.load(of_sensors), new_tool()
    plain = model.predict(life)
    measured = replace(life, table=life.table.assign(wear=np.where(life.table["order"] == 4, 0.3, np.nan)))
    corrected = model.predict(measured, inspections=True)
    assert_same(model.predict(measured), plain)
    assert_same(corrected[:4], plain[:4])
    assert corrected["y_pred"][4] > plain["y_pred"][4] + 0.01
    feed(model, life, range(4))
    feed(model, life, [3], wear=0.3)
    assert_same(feed(model, life, range(4, 10)), corrected[4:])


@pytest.mark.parametrize("task", ["wear", "rul"])
def test_the_life_left_is_near_the_truth_and_tools_come_out_in_time(tmp_path, task):
    path = quickly_fitted(shop(tools=10), "linear:features=lstm:inputs=all", tmp_path / "model", task=task)
    tools = shop(seed=2)
    found, (truth, _) = benchmark.load(path).predict(tools), tools.life_left()
    alive = truth > 0
    assert np.abs(found["rul"] - truth)[alive].mean() < 0.6
    assert ((found["rul_low"] <= truth) & (truth <= found["rul_high"]))[alive].mean() > 0.8
    changed = found[found["change"]].groupby("tool")["order"].min()
    assert (tools.ends()["end"] - changed).between(0, 3).all()


def test_a_dearer_late_change_gives_a_wider_margin(tmp_path):
    paths = (quickly_fitted(shop(), "clock", tmp_path / f"{cost}", late_cost=cost) for cost in (1.5, 100))
    cheap, dear = (benchmark.load(path).card["margin"] for path in paths)
    assert dear > cheap


def test_two_processes_may_share_a_state_file(of_history, tmp_path):
    life = new_tool()
    with (
        benchmark.load(of_history, state=tmp_path / "s") as one,
        benchmark.load(of_history, state=tmp_path / "s") as two,
    ):
        found = pd.concat(feed((one, two)[row % 2], life, [row]) for row in range(10))
    assert_same(found, benchmark.load(of_history).predict(life))


def test_an_update_that_is_cut_short_leaves_no_trace(of_history, tmp_path, monkeypatch):
    life = new_tool()
    with benchmark.load(of_history, state=tmp_path / "state") as model:
        feed(model, life, range(4))
        with monkeypatch.context() as patch:
            patch.setattr("benchmark.serving.tools.memory._row", lambda cut: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                feed(model, shop(tools=1, seed=3), [0], new_tool=True)
        assert_same(feed(model, life, range(4, 10)), benchmark.load(of_history).predict(life)[4:])


def test_a_file_that_is_not_this_models_state_is_refused_and_kept(of_history, of_sensors, tmp_path):
    benchmark.load(of_sensors, state=tmp_path / "another").close()
    (tmp_path / "notes").write_text("Order more inserts. " * 20, encoding="utf-8")
    database = sqlite3.connect(tmp_path / "orders")
    database.execute("CREATE TABLE orders (item)")
    database.close()
    for name, message in {
        "another": "another model",
        "notes": "not a state file",
        "orders": "not a state file",
    }.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(BenchError, match=message):
            benchmark.load(of_history, state=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
