PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test test-kafka test-spark test-elasticsearch test-opensearch-2 test-containers faults \
	lint format bench bench-experiments bench-code bench-catalogue bench-composing bench-filters bench-logs bench-scale bench-tenants install requirements

demo: $(INSTALLED)
	@exec $(BIN)/foretype demo

test: $(INSTALLED)
	$(BIN)/pytest

# The other engines run what talks to an engine.
ENGINE_TESTS ?= tests/integration --ignore tests/integration/browser --ignore tests/integration/engine/test_local.py
ELASTICSEARCH ?= 8.19.5 9.1.5
IMAGES ?= elasticsearch:9.1.5 opensearchproject/opensearch:3.5.0

test-elasticsearch: $(INSTALLED)
	set -e; for version in $(ELASTICSEARCH); do FORETYPE_TEST_ENGINE=elasticsearch:$$version $(BIN)/pytest $(ENGINE_TESTS); done

test-opensearch-2: $(INSTALLED)
	FORETYPE_TEST_ENGINE=opensearch:2.19.1 $(BIN)/pytest $(ENGINE_TESTS)

test-containers: $(INSTALLED)
	set -e; for image in $(IMAGES); do FORETYPE_TEST_ENGINE=image:$$image $(BIN)/pytest $(ENGINE_TESTS); done

test-kafka: $(INSTALLED)
	$(BIN)/pytest -m kafka

test-spark: $(INSTALLED)
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[spark]'
	$(BIN)/pytest -m spark

faults: $(INSTALLED)
	$(BIN)/pytest -m faults -s -v

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# DATA holds the public files that docs/benchmarks.md lists.
DATA ?= ../shared/data
bench: $(INSTALLED)
	$(BIN)/python -m bench.serving $(DATA) $(PARTS)

bench-catalogue bench-composing bench-filters bench-logs bench-scale bench-tenants: bench-%: $(INSTALLED)
	$(BIN)/python -m bench.$* $(DATA)

bench-code bench-experiments: bench-%: $(INSTALLED)
	$(BIN)/python -m bench.$*

install: $(INSTALLED)

requirements:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make requirements" pyproject.toml --output-file requirements.txt

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@
