PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check
INSTALLED := .venv/.installed
TOOLS := .venv/.tools
# Installing compiles these, so an edit to one installs again.
COMPILED := $(shell grep -rlx --include='*.py' 'import cython' core suggest typo) $(shell find core suggest -name '*.pxd')
# Without cached bytecode, each of the many commands that the tests run would compile Foretype again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-end-to-end test-kafka test-spark test-elasticsearch test-opensearch-2 test-containers faults \
	lint format install requirements bench bench-catalogue bench-code bench-composing bench-experiments \
	bench-filters bench-logs bench-release bench-scale bench-sections bench-tenants bench-worst

demo: $(INSTALLED)
	@exec $(BIN)/foretype demo

# Most tests wait for a server part of the time, so more of them run at once than there are cores.
END_TO_END := $(addprefix tests/integration/,browser engine/test_local.py app/test_api.py test_deploy.py test_docs.py)
test: $(TOOLS)
	$(BIN)/pytest -n 4 --dist worksteal $(END_TO_END:%=--ignore %)

test-end-to-end: $(TOOLS)
	$(BIN)/pytest -n 2 --dist worksteal $(END_TO_END)

# The other engines run what talks to an engine.
ENGINE_TESTS ?= tests/integration --ignore tests/integration/browser --ignore tests/integration/engine/test_local.py
ELASTICSEARCH ?= 8.19.5 9.1.5
IMAGES ?= elasticsearch:9.1.5 opensearchproject/opensearch:3.5.0

test-elasticsearch: $(TOOLS)
	set -e; for version in $(ELASTICSEARCH); do FORETYPE_TEST_ENGINE=elasticsearch:$$version $(BIN)/pytest $(ENGINE_TESTS); done

test-opensearch-2: $(TOOLS)
	FORETYPE_TEST_ENGINE=opensearch:2.19.1 $(BIN)/pytest $(ENGINE_TESTS)

test-containers: $(TOOLS)
	set -e; for image in $(IMAGES); do FORETYPE_TEST_ENGINE=image:$$image $(BIN)/pytest $(ENGINE_TESTS); done

test-kafka: $(TOOLS)
	$(BIN)/pytest -m kafka

test-spark: $(TOOLS)
	$(PIP) -e '.[spark]'
	$(BIN)/pytest -m spark

faults: $(TOOLS)
	$(BIN)/pytest -m faults -s -v

lint: $(TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(TOOLS)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# DATA holds the public files that docs/benchmarks.md lists.
DATA ?= ../shared/data
bench: $(TOOLS)
	$(BIN)/python -m bench.serving $(DATA) $(PARTS)

bench-catalogue bench-composing bench-filters bench-logs bench-release bench-scale bench-sections bench-tenants bench-worst: bench-%: $(TOOLS)
	$(BIN)/python -m bench.$* $(DATA)

bench-code bench-experiments: bench-%: $(TOOLS)
	$(BIN)/python -m bench.$*

install: $(INSTALLED)

COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make requirements" pyproject.toml
requirements: $(TOOLS)
	$(COMPILE) --extra dev --output-file requirements-dev.txt
	$(COMPILE) --constraint requirements-dev.txt --output-file requirements.txt

$(INSTALLED): pyproject.toml requirements.txt hatch_build.py $(COMPILED)
	$(PYTHON) -m venv .venv
	$(PIP) -r requirements.txt -e .
	touch $@

$(TOOLS): $(INSTALLED) requirements-dev.txt
	$(PIP) -r requirements-dev.txt
	touch $@
