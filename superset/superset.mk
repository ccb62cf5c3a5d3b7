# Superset's pins conflict with failcost's, so it has its own environment.
SUPERSET_VENV := .venv-superset

.PHONY: test-superset

$(SUPERSET_VENV)/.installed: superset/requirements.txt | install
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(SUPERSET_VENV)
	$(BIN)/uv pip install --quiet --python $(SUPERSET_VENV)/bin/python --requirement $<
	touch $@

test-superset: $(SUPERSET_VENV)/.installed
	SUPERSET=$(abspath $(SUPERSET_VENV))/bin/superset $(BIN)/pytest superset/test_dashboard.py
