PYTHON ?= python3
VENV := .venv
FLOORS := .venv-floors
BIN := $(VENV)/bin

.PHONY: demo test lint docs bench test-floors

demo: $(VENV)/.installed
	MPLBACKEND=agg $(BIN)/python examples/getting_started/plot_quick_start.py

test: $(VENV)/.installed-test
	$(BIN)/pytest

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
	$(FLOORS)/bin/pytest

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
