PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: setup demo lint test test-all

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

# On NASA's milling data where BENCH_DATA has it, and otherwise on the simulated data set.
demo: $(READY)
	$(BIN)/bench run --datasets $(if $(wildcard $(BENCH_DATA)/nasa/mill.mat),nasa,demo) \
		--methods knn svm forest xgboost lightgbm --splits loco mixed-windows --trials 10 --out results/local

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -n auto --dist worksteal

test-all: lint
	$(BIN)/pytest -n auto --dist worksteal -m ""
