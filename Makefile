PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
UV := $(BIN)/uv pip install --quiet --compile-bytecode --constraint constraints.txt

.PHONY: install demo lint test test-services pins

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(UV) --python $(BIN)/python --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/failcost demo demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint dbt_project/models dbt_project/tests

test: lint
	$(BIN)/pytest --numprocesses auto --dist loadscope

test-services: install
	$(BIN)/pytest -m services

# Names and versions only, so that the file suits any package index.
pins: install
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt
