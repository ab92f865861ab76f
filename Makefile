PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PYTEST := $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-bounds lint benchmark

demo: $(INSTALLED)
	@run=checkpoints/runs/demo-$$(date +%Y%m%d-%H%M%S) && \
	$(BIN)/selfplay train backgammon --out $$run && \
	$(BIN)/selfplay evaluate backgammon $$run --games 10000

test: $(INSTALLED)
	$(PYTEST)

# Kernels do not check their indices. This compiles them again with the checks on.
test-bounds: $(INSTALLED)
	NUMBA_BOUNDSCHECK=1 $(PYTEST) tests/games tests/learners

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks

$(INSTALLED): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@
