import ast
import json
from pathlib import Path

NOTEBOOK = Path(__file__).parents[2] / "examples/own-model.ipynb"


def run_cell(source, scope):
    """The value that a notebook would show below it, if any."""
    *statements, last = ast.parse(source).body
    if not isinstance(last, ast.Expr):
        return exec(source, scope)
    exec(compile(ast.Module(statements, []), NOTEBOOK, "exec"), scope)
    return eval(ast.unparse(last), scope)


def test_the_example_notebook_runs_and_shows_tables_and_figures():
    cells, scope = json.loads(NOTEBOOK.read_text("utf-8"))["cells"], {}
    values = [run_cell("".join(cell["source"]), scope) for cell in cells if cell["cell_type"] == "code"]
    data, lives, _, _, results, scores = values
    assert "<table" in data._repr_html_()
    assert "PLS" in results._repr_html_()
    assert "T8" in json.dumps(lives.spec)
    assert "PLS" in json.dumps(scores.spec)
    rmse = results.leaderboard.set_index("method")["rmse"]
    assert rmse["PLS"] < rmse["clock"] < rmse["dummy"]
