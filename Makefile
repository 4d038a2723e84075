# Every target sets up what it needs in $(VENV), given only Python 3.11+, make and a C compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
KERNELS := $(wildcard $(addprefix src/wordspan/kernels/*.,c h pyx pxi))
CORPORA ?= $(wildcard ../shared/corpora/*.txt)

.PHONY: demo test test-all lint bench clean

demo: $(VENV)/.installed
	@$(BIN)/python docs/demo.py

test: $(VENV)/.test
	$(BIN)/pytest -n auto -m "not heavy"

test-all: test $(VENV)/.test-all
	$(BIN)/pytest -n auto -m heavy

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

bench: $(VENV)/.bench
	$(BIN)/python benchmarks/run.py $(or $(CORPORA),corpora/english.txt corpora/chinese.txt)

clean:
	rm -rf $(VENV) build dist

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml CMakeLists.txt $(KERNELS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# An extra's packages, without building the kernels once more.
$(VENV)/.%: pyproject.toml | $(VENV)/.installed
	$(BIN)/python -c "import tomllib; project = tomllib.load(open('$<', 'rb'))['project']; \
		print(*project['optional-dependencies']['$*'], sep='\n')" > $@.txt
	$(BIN)/python -m pip install --quiet --requirement $@.txt
	@touch $@
