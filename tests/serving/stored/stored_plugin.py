"""The plugin of the stored model `plugin`: a class of its own, around the harness's scaling and an estimator."""

from benchmark import Prediction, Tabular, register_method


class Drifting:
    def __init__(self, task):
        self.task = task

    def fit_rows(self, rows):
        from sklearn.ensemble import GradientBoostingRegressor

        self.tabular = Tabular.fit(rows, self.task)
        self.trees = GradientBoostingRegressor(n_estimators=3, learning_rate=0.5, random_state=0)
        self.trees.fit(self.tabular.apply(rows)[rows.labelled], rows.y[rows.labelled])

    def predict_rows(self, rows):
        *_, last_stage = self.trees.staged_predict(self.tabular.apply(rows))
        return Prediction(last_stage)


@register_method("drifting-trees", inputs="sensors+history", tasks="wear")
def drifting_trees(task):
    return Drifting(task)
