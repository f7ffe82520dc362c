PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

# An explicit list, since other files in the directory may be private data.
SHIPPED := .ci .dvc .dvcignore .gitattributes .github .gitignore LICENSE Makefile *.md dvc.* params.yaml \
	pyproject.toml requirements*.txt data/sources/*/source.yaml benchmarks docs metrics models nodewise \
	plots recipes stages tests

.PHONY: run repository setup test test-slow lint bench

run: .venv/ready repository
	"$(BIN)/dvc" repro
	@"$(BIN)/nodewise" show

# A ZIP has no git repository. DVC's experiments need one with a commit, but `dvc repro` does not.
repository: .venv/ready
	@if ! command -v git > /dev/null; then \
		test -e .git || "$(BIN)/dvc" config --local core.no_scm true; \
	elif ! git ls-files --error-unmatch dvc.yaml > /dev/null 2>&1; then \
		git init --quiet && git add -- $(SHIPPED) && \
		git -c user.name=nodewise -c user.email= commit --quiet --message "Start from the ZIP"; \
	fi

setup: .venv/ready

# Idle OpenMP and BLAS threads would otherwise spin on the cores of the other test processes.
test: .venv/dev-ready
	OMP_WAIT_POLICY=PASSIVE OPENBLAS_THREAD_TIMEOUT=4 "$(BIN)/python" -m pytest -n auto --dist loadfile -m "not slow"

test-slow: .venv/dev-ready
	"$(BIN)/python" -m pytest -n auto -m slow

lint: .venv/dev-ready
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

bench: .venv/ready
	"$(BIN)/python" -m benchmarks.epochs
	"$(BIN)/python" -m benchmarks.models
	"$(BIN)/python" -m benchmarks.commands
	"$(BIN)/python" -m benchmarks.tables
	"$(BIN)/python" -m benchmarks.ablation

.venv/ready: requirements.txt pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/dev-ready: .venv/ready requirements-dev.txt
	"$(BIN)/python" -m pip install --quiet -r requirements-dev.txt
	touch $@
