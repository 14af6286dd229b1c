PYTHON ?= python3
BIN := .venv/bin
NATIVE := setup.py $(wildcard src/fastwrap/*.pyx src/fastwrap/*.pxd) $(shell find src/fastwrap/kernels -type f)

.PHONY: demo test test-quick accuracy docs lint lint-js bench test-scalar test-sanitized test-package

demo: .venv/installed
	$(BIN)/fastwrap run examples/shop/products.elog examples/shop/shop.warc.gz --rows product

test: .venv/developing
	$(BIN)/python -m pytest -q --numprocesses=2

# The engine, the readers, the writers and the learner, with no real pages.
test-quick: .venv/developing
	FASTWRAP_CORPUS=none $(BIN)/python -m pytest -q --numprocesses=2 tests/engine \
		tests/bulk/test_sources.py tests/bulk/test_sinks.py tests/test_learning.py tests/test_agreement.py

accuracy: .venv/developing
	$(BIN)/python -m bench.accuracy

# Writes the two generated references, and builds the site in build/site.
docs: .venv/developing
	$(BIN)/python docs/reference/generate.py
	$(BIN)/mkdocs build

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(filter %.pyx %.pxd,$(NATIVE))
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml fastwrap._core fastwrap._infer fastwrap._pdf
	$(BIN)/lint-imports --no-cache

lint-js:
	npx --yes oxlint@1 --deny-warnings src/fastwrap/studio/static src/fastwrap/layout

bench: .venv/developing
	$(BIN)/python -m pytest bench -q --benchmark-columns=min,median,ops
	$(BIN)/python -m bench.compare
	$(BIN)/python -m bench.products
	$(BIN)/python -m bench.interfaces
	$(BIN)/python -m bench.pipelines

test-scalar test-sanitized test-package: test-%: .venv/developing
	bash .ci/$*.sh

.venv/installed: pyproject.toml $(NATIVE)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/tools: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/developing .venv/installed

# After an edit to a kernel, only the modules that include it are compiled again.
.venv/developing: $(NATIVE) | .venv/tools
	$(if $(shell find $(NATIVE) -newer $@),CPPFLAGS=-w $(BIN)/python setup.py --quiet build_ext --inplace)
	touch $@ .venv/installed
