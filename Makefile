PYTHON ?= python3
BIN := .venv/bin
NATIVE := setup.py src/fastwrap/_core.pyx src/fastwrap/_core.pxd $(shell find src/fastwrap/kernels -type f)

.PHONY: demo test accuracy lint lint-js bench test-scalar test-sanitized test-package

demo: .venv/installed
	$(BIN)/fastwrap run examples/shop/products.elog examples/shop/shop.warc.gz --rows product

test: .venv/developing
	$(BIN)/python -m pytest -q

accuracy: .venv/developing
	$(BIN)/python -m bench.accuracy

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(filter %.pyx %.pxd,$(NATIVE))
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml fastwrap._core
	$(BIN)/lint-imports --no-cache

lint-js:
	npx --yes oxlint@1 --deny-warnings src/fastwrap/studio/static src/fastwrap/layout

bench: .venv/developing
	$(BIN)/python -m pytest bench -q --benchmark-columns=min,median,ops
	$(BIN)/python -m bench.compare
	$(BIN)/python -m bench.products
	$(BIN)/python -m bench.interfaces

test-scalar test-sanitized test-package: test-%: .venv/developing
	bash .ci/$*.sh

.venv/installed: pyproject.toml $(NATIVE)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/developing: pyproject.toml $(NATIVE)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
