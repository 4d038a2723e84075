# Every target sets up what it needs in $(VENV), given only Python 3.11+, make and a C compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
KERNELS := $(wildcard $(addprefix src/wordspan/kernels/*/*.,c h pxi) src/wordspan/kernels/*.pyx)
CORPORA ?= $(wildcard ../shared/corpora/*.txt)

.PHONY: demo test test-all sanitized test-sanitized fuzz test-oldest test-pandas test-windows \
	lint docs dist bench figures clean

demo: $(VENV)/.installed
	@$(BIN)/python docs/demo.py

# Many tests start a new Python, which would compile the sources each time if it may not save them.
test: $(VENV)/.test
	@$(BIN)/python -m compileall -q src tokenizers transforms
	$(BIN)/pytest -n auto -m "not heavy"

test-all: test $(VENV)/.test-all
	$(BIN)/pytest -n auto -m heavy

# The kernels under AddressSanitizer and UndefinedBehaviorSanitizer, in an environment of their own.
SANITIZED := .venv-sanitized
SANITIZE := -g -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_PYTEST = ASAN_OPTIONS=detect_leaks=0 ARROW_DEFAULT_MEMORY_POOL=system \
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) libstdc++.so.6" $(SANITIZED)/bin/pytest -n auto

sanitized:
	CFLAGS="$(SANITIZE)" $(MAKE) VENV=$(SANITIZED) $(SANITIZED)/.test
	grep -rq __asan_report $(SANITIZED)/lib/*/site-packages/wordspan
	grep -rq __assert_fail $(SANITIZED)/lib/*/site-packages/wordspan

test-sanitized: sanitized
	$(SANITIZED_PYTEST) -m "not heavy and not unsanitized"

include tests/fuzz/fuzz.mk

# The oldest version of each dependency that pyproject.toml allows.
test-oldest:
	$(MAKE) VENV=.venv-oldest .venv-oldest/.test
	sed -n '/^dependencies/,/^]/s/.*"\(.*\)>=\(.*\)".*/\1==\2/p' pyproject.toml > .venv-oldest/pins.txt
	.venv-oldest/bin/python -m pip install --quiet --requirement .venv-oldest/pins.txt
	$(MAKE) VENV=.venv-oldest test

# The frame tests with no pandas installed and then under pandas 2, in an environment of their own.
FRAMES := .venv-pandas
ANY_FRAMES := tests/dataset/test_arrow_types.py tests/dataset/test_python_values.py \
	tests/integrations/test_column_names.py
PANDAS_FRAMES := tests/integrations/test_tables.py tests/integrations/test_pandas_values.py

test-pandas:
	$(MAKE) VENV=$(FRAMES) $(FRAMES)/.test
	$(FRAMES)/bin/python -m pip uninstall --quiet --yes pandas
	$(FRAMES)/bin/pytest -m "not heavy" $(ANY_FRAMES)
	$(FRAMES)/bin/python -m pip install --quiet "pandas>=2.2,<3"
	$(FRAMES)/bin/pytest -m "not heavy" $(ANY_FRAMES) $(PANDAS_FRAMES)

# Cross-compiles and tests under Wine, in .venv-windows. Needs Wine, MinGW and micromamba.
test-windows:
	PYTHON=$(PYTHON) tools/test_windows.sh

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

docs: $(VENV)/.docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs/site \
		--doctree-dir build/doctrees . build/site

# The wheel is built from the source archive, and so checks that too.
dist: $(VENV)/.dist
	rm -rf dist .venv-dist
	$(BIN)/python -m build --quiet
	$(BIN)/twine check --strict dist/*
	$(PYTHON) -m venv .venv-dist
	.venv-dist/bin/python -m pip install --quiet dist/*.whl
	.venv-dist/bin/python -I tools/building/check_wheel.py

# The main corpus is built from Debian's packages, where the shared material is at hand.
DOCUMENTS ?= $(if $(wildcard ../shared/make-documents),build/documents.jsonl)

build/documents.jsonl:
	mkdir -p build
	../shared/make-documents $@

bench: $(VENV)/.bench $(DOCUMENTS)
	$(BIN)/python benchmarks/run.py $(DOCUMENTS) $(or $(CORPORA),corpora/english.txt corpora/chinese.txt)

figures: $(VENV)/.bench $(DOCUMENTS)
	$(BIN)/python benchmarks/publish.py $(DOCUMENTS) $(CORPORA)

clean:
	rm -rf $(VENV) .venv-* build dist

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml CMakeLists.txt tools/building/wordspan_build.py $(KERNELS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# An extra's packages, without building the kernels once more.
$(VENV)/.%: pyproject.toml | $(VENV)/.installed
	$(BIN)/python -c "import tomllib; project = tomllib.load(open('$<', 'rb'))['project']; \
		print(*project['optional-dependencies']['$*'], sep='\n')" > $@.txt
	$(BIN)/python -m pip install --quiet --requirement $@.txt
	@touch $@
