PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.installed
	$(BIN)/relay serve $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/relay makemigrations --check --dry-run

bench: .venv/.bench .venv/semantic-router
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@

# In a folder of its own, since it needs an older `tokenizers` than Relay does.
.venv/semantic-router: | .venv/.installed
	$(BIN)/pip install --quiet --target $@ semantic-router==1.1.1
