PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench train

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

train: .venv/.installed .venv/training/.installed
	$(BIN)/python -m routing.understand.training.prepare .venv/training/messages.pickle
	.venv/training/bin/python routing/understand/training/fit.py .venv/training/messages.pickle \
		routing/understand/tagging/model/tagger.onnx $(ARGS)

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

# In an environment of its own, for the same reason. Relay itself never needs PyTorch.
.venv/training/.installed: routing/understand/training/requirements.txt | .venv/.installed
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@
