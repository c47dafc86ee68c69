# Needs only Python 3.11 or newer and GNU make 3.81 or newer. Pick an interpreter with PYTHON=python3.12.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
TESTABLE := .venv/testable
PEERS := .venv/peers

.PHONY: install run test test-system lint docs bench

install: $(INSTALLED)

run: $(INSTALLED)
	$(BIN)/duskfall run examples/bots.yaml --out results/bots
	@echo "Those were bots. To watch a model bluff: $(BIN)/duskfall serve examples/model-games"

# Without cached bytecode, each worker and each command would compile the same modules again.
run bench test test-system: export PYTHONDONTWRITEBYTECODE :=

test: $(INSTALLED)
	$(BIN)/pytest -m "not system" --numprocesses auto --maxprocesses 4 --dist worksteal

# These tests often wait for other processes, so three workers keep two cores busy.
test-system: $(TESTABLE)
	$(BIN)/pytest -m system --numprocesses 3 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy -p duskfall
	$(BIN)/lint-imports

# Rewrites the parts of the manual that come from the code. A test fails while they are stale.
docs: $(INSTALLED)
	$(BIN)/python -m tests.release.reference
	$(BIN)/python -m tests.release.test_sample_prompt

# To run only some: make bench ONLY="simulations engine"
bench: $(PEERS)
	$(BIN)/python -m benchmarks $(ONLY)

# --inexact keeps uv, pip and anything else you have added to .venv.
SYNC := UV_PROJECT_ENVIRONMENT=.venv $(BIN)/uv sync --locked --inexact --all-extras --group dev --python $(BIN)/python

$(INSTALLED): pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --no-extra verifiers --compile-bytecode
	@touch $@

# This extra is large, and only the slow tests use it.
$(TESTABLE): $(INSTALLED)
	$(SYNC)
	@touch $@

$(PEERS): $(INSTALLED)
	$(SYNC) --no-extra verifiers --group bench
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Duskfall needs Python 3.11 or newer, and '$(PYTHON)' is older or missing." >&2; \
		echo "Install one and name it, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'uv>=0.13'
