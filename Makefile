PYTHON ?= python3
VENV := .venv
FLOORS := .venv-floors
NEWEST := .venv-newest
NEWEST_PYTHON ?= $(shell .ci/newest-python)
BIN := $(VENV)/bin
# One worker a core, and one thread a worker.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 $(1)/bin/pytest --numprocesses=auto --dist=worksteal

.PHONY: demo test lint docs bench test-floors test-newest

demo: $(VENV)/.installed
	MPLBACKEND=agg $(BIN)/python examples/plot_quick_start.py

test: $(VENV)/.installed-test
	$(call PYTEST,$(VENV))

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed-doc
	$(BIN)/sphinx-build --fail-on-warning --keep-going doc doc/_build/html

# `make bench AREAS=networks` runs one area.
bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks $(AREAS)

test-floors: $(FLOORS)/.installed
	$(call PYTEST,$(FLOORS))

# What a new user gets today: nothing is pinned, and each run upgrades.
test-newest:
	"$(NEWEST_PYTHON)" -m venv $(NEWEST)
	$(NEWEST)/bin/pip install --quiet --upgrade --upgrade-strategy=eager --editable '.[test-tools]'
	$(NEWEST)/bin/python --version
	$(NEWEST)/bin/pip freeze --exclude-editable
	$(call PYTEST,$(NEWEST))

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@

$(FLOORS)/.installed: pyproject.toml constraints-floors.txt
	$(PYTHON) -m venv $(FLOORS)
	$(FLOORS)/bin/pip install --quiet --constraint constraints-floors.txt --editable '.[test]'
	touch $@
