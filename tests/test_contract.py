import pytest

from benchmark.cli.main import main
from benchmark.contract import REMEDIES, check_method, check_plugin
from tests.engine.small_study import SmallStudy

PLUGIN = """
    from benchmark import Dataset, Fold, NotApplicable, Prediction, register_dataset, register_metric, register_split
    from benchmark import Labels, Samples, register_features, register_format, register_task

    def wear(name, **terms):
        method(name, tasks="wear", **terms)

    class Remembers(Line):
        seen = []
        def fit(self, x, y):
            self.seen.append(len(y))
            self.weights = np.full(x.shape[1], min(self.seen))

    class Rowwise:
        def __init__(self, predict):
            self.predict = predict
        def fit_rows(self, rows):
            self.scale = rows.sensors.values.mean()
        def predict_rows(self, rows):
            return Prediction(self.predict(self, rows))

    def looked_up(self, rows):
        from benchmark_datasets.demo import demo
        return demo().table.set_index("recording").wear[rows.recording].fillna(0).to_numpy()

    def rowwise(name, predict):
        register_method(name, tasks="wear")(lambda task: Rowwise(predict))

    def per_life(rows, function):
        return np.concatenate([function(rows.features[life, 0]) for life in rows.lives()])

    def decline():
        raise NotApplicable("It needs a target domain.")

    wear("sound")
    wear("declines", before=decline)
    wear("short", after=lambda y: y[1:])
    wear("crashes", before=os.abort)
    wear("unseeded", after=lambda y: y + np.random.default_rng().random())
    method("regresses")
    register_method("remembers", tasks="wear")(lambda task: Remembers())
    rowwise("looks-up", looked_up)
    rowwise("centres", lambda self, rows: per_life(rows, lambda x: x - x.mean()))
    rowwise("peeks", lambda self, rows: rows.features[:, 0] / self.scale * 100)
    rowwise("runs-on", lambda self, rows: rows.features[:, 0] + rows.features[0, 0] * (rows.first > 0))
    rowwise("accumulates", lambda self, rows: per_life(rows, np.cumsum))
    register_method("misnames", tasks="wear", search={"alfa": [1]})(lambda task, alpha=1: Line())
    register_method("overreaches", tasks="wear", search={"k": [0, 1]})(lambda task, k=1: Line(lambda: 1 / k))

    class Conditions(Rowwise):
        def condition(self, rows, prediction):
            return Prediction(np.nan_to_num(self.reveal(rows)))

    def conditions(name, reveal):
        learner = type("Learner", (Conditions,), {"reveal": staticmethod(reveal)})
        register_method(name, tasks="wear")(lambda task: learner(lambda self, rows: rows.features[:, 0]))

    conditions("remembers-wear", lambda rows: rows.inspected[rows.last_inspection] * (rows.last_inspection >= 0))
    conditions("foresees", lambda rows: np.roll(rows.inspected, -1))
    conditions("reads-its-own", lambda rows: rows.inspected)
    countdown = lambda self, rows: per_life(rows, lambda x: np.arange(len(x))[::-1])
    register_method("counts-down", tasks="rul")(lambda task: Rowwise(countdown))

    @register_features("spread")
    def spread(windows, rate):
        return {"spread": windows.std(-1)}

    register_features("turns")(lambda windows, rate, speed, orders: {"hz": windows.std(-1) * speed * orders["teeth"]})
    register_features("flat")(lambda windows, rate: {"spread": windows.std()})
    register_features("relative")(lambda windows, rate: {"spread": windows.std(-1) - windows.std(-1).mean(0)})

    register_task("age")(lambda dataset: Labels(dataset.table.clock.to_numpy()))
    register_task("unnamed", output="classes")(lambda dataset: Labels(dataset.table.order.to_numpy()))

    @register_task("share")
    def share(dataset):
        return Labels((dataset.table.clock / dataset.table.groupby("tool").clock.transform("max")).to_numpy())

    (NOTES / "cut.sound").write_text("3 1 4 1 5 9 2 6")
    (NOTES / "cut.bare").write_text("3 1 4 1 5 9 2 6")
    register_format("sound", suffixes=".sound")(lambda path, wanted: Samples.of({"force": np.loadtxt(path)}, 100))
    register_format("bare", suffixes=".bare")(lambda path, wanted: np.loadtxt(path))
    register_format("untried", suffixes=".none")(lambda path, wanted: 1 / 0)

    register_dataset("nothing")(lambda: None)
    register_split("overlaps")(lambda recordings: [Fold("all", recordings.labelled, recordings.labelled)])
    register_metric("many")(lambda y_true, y_pred: y_true - y_pred)
"""
BROKEN = {
    "method sound": set(),
    "method accumulates": set(),
    "method declines": set(),
    "method short": {"shapes"},
    "method crashes": {"shapes"},
    "method regresses": {"shapes"},
    "method unseeded": {"determinism"},
    "method remembers": {"test labels"},
    "method looks-up": {"test labels"},
    "method centres": {"later recordings"},
    "method peeks": {"later recordings"},
    "method runs-on": {"other tools"},
    "method misnames": {"search space"},
    "method overreaches": {"search space"},
    "method remembers-wear": set(),
    "method foresees": {"inspections"},
    "method reads-its-own": {"inspections"},
    "method counts-down": {"later recordings"},
    "feature set spread": set(),
    "feature set turns": set(),
    "feature set flat": {"features"},
    "feature set relative": {"other windows"},
    "task age": set(),
    "task unnamed": {"labels"},
    "task share": {"tool's end"},
    "file format sound": set(),
    "file format bare": {"reads"},
    "file format untried": set(),
    "data set nothing": {"loads"},
    "split overlaps": {"folds"},
    "metric many": {"value"},
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return check_plugin(SmallStudy(tmp_path_factory.mktemp("contract"), PLUGIN).plugin, jobs=1)


@pytest.mark.parametrize("subject", BROKEN)
def test_each_mistake_breaks_its_own_rule_and_no_other(report, subject):
    checks = [check for check in report.checks if check.subject == subject]
    assert checks
    assert {check.rule for check in checks if check.problem} == BROKEN[subject]


def test_each_failure_says_how_to_mend_it(report):
    with pytest.raises(AssertionError) as raised:
        report.require()
    assert all(remedy in str(raised.value) for remedy in REMEDIES.values())
    assert 'The search sets "alfa", and the options are: alpha.' in str(raised.value)


def test_a_method_that_could_not_be_tried_has_not_passed(tmp_path):
    with pytest.raises(AssertionError, match="It needs a target domain"):
        check_method("declines", plugins=SmallStudy(tmp_path, PLUGIN).plugin, jobs=1).require()


def test_the_command_points_at_the_line_and_sets_its_status(tmp_path, capsys):
    study = SmallStudy(tmp_path, "def fail():\n    1 / 0\nmethod('line', fail, tasks='wear')")
    assert main(["check", str(study.plugin), "--jobs=1"]) == 1
    assert f"({study.plugin}, line {len(study.plugin.read_text().splitlines()) - 1})" in capsys.readouterr().out
    study.write("")
    assert main(["check", str(study.plugin)]) == 2
    assert "registers nothing" in capsys.readouterr().err
