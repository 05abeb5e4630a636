PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
WINDOWS_PYTHON ?= ../shared/tools/windows-python
READY := $(VENV)/.ready

.PHONY: setup demo lint test check-reference test-all test-lowest test-newest test-windows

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

# Trains a sample of the published rows again. It needs BENCH_DATA, or downloads the data.
check-reference: $(READY)
	$(BIN)/bench reference check

# `make publish-del` runs that study, and puts its tables and main figures in results/del. RUN adds options.
publish-%: $(READY)
	$(BIN)/bench run $* $(RUN) --out build/results/$*
	rm -rf results/$* && mkdir results/$*
	cd build/results/$* && cp -r leaderboard.md leaderboard.csv figures $$(ls overall.csv 2>/dev/null) ../../../results/$*
	$(if $(filter leaderboard,$*),$(BIN)/bench reference pack build/results/$* --out studies/reference.json.gz)

test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) tests/lowest_versions.py > .venv-lowest/lowest.txt
	.venv-lowest/bin/python -m pip install --quiet -c .venv-lowest/lowest.txt -e ".[dev]"
	.venv-lowest/bin/pytest -n auto --dist worksteal

test-newest:
	$(PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/python -m pip install --quiet -e ".[dev]"
	.venv-newest/bin/pytest -n auto --dist worksteal

# WINDOWS_PYTHON is a script that builds a Windows Python under Wine in a folder, with wearbench and the named packages.
test-windows:
	$(WINDOWS_PYTHON) .venv-windows pytest hypothesis
	.venv-windows/python -P -m pytest -m "" tests/test_every_system.py
