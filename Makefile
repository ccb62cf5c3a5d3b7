PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
UV := $(BIN)/uv pip install --quiet --compile-bytecode --constraint constraints.txt

.PHONY: install demo lint test test-services bench bench-rivals docs pins

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(UV) --python $(BIN)/python --editable '.[dev]'
	touch $@

# Spark is a large download, so only the targets that use it have it.
.venv-spark/.installed: $(VENV)/.installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-spark
	$(UV) --python .venv-spark/bin/python --editable '.[spark]' psutil
	touch $@

# Phoenix and moto's S3 server, and the vendors' clients, which need a newer OpenTelemetry than Phoenix allows.
.venv-servers/.installed: $(VENV)/.installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-servers
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-servers/bin/python \
		arize-phoenix==20.26.1 'opentelemetry-sdk<1.45' 'moto[server]==5.2.7'
	touch $@

.venv-clients/.installed: $(VENV)/.installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-clients
	$(BIN)/uv pip install --quiet --python .venv-clients/bin/python langfuse==5.4.0 langsmith==0.18.5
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

test-services: .venv-spark/.installed .venv-servers/.installed .venv-clients/.installed
	$(BIN)/pytest -m services

bench: .venv-spark/.installed
	.venv-spark/bin/python -m tests.benchmarks.spark
	for name in scale loading commands migration history pulls exports outputs review routing; do \
		$(BIN)/python -m tests.benchmarks.$$name || exit; done

# glide-py needs Python 3.12 or later: make bench-rivals PYTHON=python3.12
bench-rivals: install
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) .venv-rivals
	$(BIN)/uv pip install --quiet --python .venv-rivals/bin/python --editable . pytest ppi-python glide-py judgy
	.venv-rivals/bin/python -m tests.benchmarks.rivals
	.venv-rivals/bin/python -m tests.benchmarks.rival_draws

docs: install
	$(BIN)/python -m tests.reference_pages
	$(BIN)/python -m tests.inputs.test_docs

# Names and versions only, so that the file suits any package index.
pins: install
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt

include superset/superset.mk
