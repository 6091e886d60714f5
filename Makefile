# Needs only Python 3.11 or later, git and make. Each target sets up what it uses, in .venv.

PYTHON ?= $(firstword $(foreach name,python3 python3.14 python3.13 python3.12 python3.11 python,\
	$(shell $(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
VENV ?= .venv
# Without bytecode, each of the suite's processes compiles the SDK again.
unexport PYTHONDONTWRITEBYTECODE
BIN := $(VENV)/bin
LOCKS := action/locks
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate --no-config

.PHONY: demo test test-packaging lint bench eval generate lock bubblewrap

demo: $(VENV)/.product bubblewrap
	$(BIN)/fixwright demo

test: $(VENV)/.tools bubblewrap
	$(BIN)/pytest -q -n 4 --dist worksteal $(ARGS)

# The wheel, the launcher's installs, and action.yml under act, which must be on PATH.
test-packaging: $(VENV)/.tools bubblewrap
	$(BIN)/pytest -q -n auto --dist worksteal -m packaging $(ARGS)

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# About 16 minutes; ARGS="--only peers" for the first table alone. Needs Linux and npm.
bench: $(VENV)/.tools bubblewrap
	$(BIN)/python -m benchmarks.peers $(ARGS)

eval: $(VENV)/.product bubblewrap
	$(BIN)/python -m benchmarks.eval $(ARGS)

generate: $(VENV)/.product
	$(BIN)/python scripts/generate.py

# Keeps the pinned versions that still fit. ARGS=--upgrade moves them all.
lock: $(VENV)/.tools
	@# PyGithub wants cryptography only to sign as an App, which we never do.
	$(LOCK) $(ARGS) pyproject.toml --no-emit-package cryptography -o $(LOCKS)/base.txt
	$(LOCK) $(ARGS) pyproject.toml -c $(LOCKS)/base.txt --extra bedrock -o $(LOCKS)/bedrock.txt
	$(LOCK) $(ARGS) pyproject.toml -c $(LOCKS)/base.txt --extra vertex -o $(LOCKS)/vertex.txt
	$(LOCK) $(ARGS) --group installer -o $(LOCKS)/installer.txt
	$(LOCK) $(ARGS) pyproject.toml -c $(LOCKS)/bedrock.txt -c $(LOCKS)/vertex.txt -c $(LOCKS)/installer.txt \
		--all-extras --group dev -o scripts/dev-lock.txt

bubblewrap:
	@sh scripts/install-bubblewrap.sh

$(BIN)/python:
	$(if $(PYTHON),,$(error Python 3.11 or later is needed. Install it, or name it: make PYTHON=/path/to/python))
	@# Debian's Python may have pip and yet lack the part of venv that installs it.
	$(PYTHON) -m venv $(VENV) || $(PYTHON) -m pip --python $(BIN)/python install --quiet pip || { rm -rf $(VENV); exit 1; }

$(VENV)/.product: $(LOCKS)/base.txt pyproject.toml | $(BIN)/python
	$(INSTALL) --no-compile --require-hashes -r $(LOCKS)/base.txt
	$(INSTALL) -e .
	@touch $@

$(VENV)/.tools: scripts/dev-lock.txt $(VENV)/.product
	$(INSTALL) --no-compile --require-hashes -r scripts/dev-lock.txt
	@touch $@
