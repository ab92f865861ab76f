PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint benchmark

demo: $(INSTALLED)
	@run=checkpoints/runs/demo-$$(date +%Y%m%d-%H%M%S) && \
	$(BIN)/selfplay train backgammon --out $$run && \
	$(BIN)/selfplay evaluate backgammon $$run --games 10000

# Kernels do not check their indices, so their tests run a second time with the checks on.
test: $(INSTALLED)
	$(BIN)/pytest -q
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q tests/games tests/learners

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
