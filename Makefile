PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint format bench install requirements

demo: $(INSTALLED)
	@exec $(BIN)/foretype demo

test: $(INSTALLED)
	$(BIN)/pytest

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
	$(BIN)/python -m bench.serving $(DATA)

install: $(INSTALLED)

requirements:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make requirements" pyproject.toml --output-file requirements.txt

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@
