PYTHON ?= python3
BIN := .venv/bin
RECORDS ?= $(or $(MATCHFIT_PUBLIC_DATA),../shared/data)/multimodal/multimodal_sports_injury_dataset.csv

.PHONY: demo install test test-slow lint bench results

demo: install ## a whole study on simulated data
	$(BIN)/matchfit demo

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("matchfit needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: install ## needs Chromium on PATH
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install ## the figures of docs/performance.md
	$(BIN)/python benchmarks/transformer.py
	$(BIN)/python benchmarks/bootstrap.py

results: install ## the figures of docs/results.md
	test -d studies/multimodal || $(BIN)/matchfit init studies/multimodal --preset multimodal --data "$(RECORDS)"
	cd studies/multimodal && ../../$(BIN)/matchfit run
