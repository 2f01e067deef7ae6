PYTHON ?= python3
# The `neural` extra adds torch, for the `gpu` profile and most models other than the defaults. These goals use it.
WITH_TORCH := dev,neural
EXTRAS ?= $(if $(filter test lint bench,$(MAKECMDGOALS)),$(WITH_TORCH),dev)
BIN := .venv/bin

.PHONY: install demo test test-fast cluster-servers test-cluster lint docs bench

install: .venv/installed-$(EXTRAS)
	@sh deploy/tessdata.sh

.venv/installed-$(EXTRAS): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@

demo: install
	$(BIN)/typecase demo

test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder --ignore tests/cluster

# These need no Dagster run, OCR, browser, neural model or corpus.
FAST := tests/test_docs.py tests/test_imports.py \
	$(addprefix tests/typecase/,formats graph home search text test_reader.py) \
	$(addprefix tests/ib_assets/,intake layout pages text) \
	$(addprefix tests/newspaper_assets/,reading_order stories crops/test_delivered.py ocr/test_best_text.py)
NOT_FAST := tests/typecase/text/test_bits_per_byte.py tests/ib_assets/intake/test_text_layers.py

test-fast: install
	TYPECASE_CORPUS=none $(BIN)/pytest --quiet --numprocesses 2 --dist loadfile $(FAST) $(addprefix --ignore ,$(NOT_FAST))

cluster-servers: install
	@sh tests/cluster/install.sh

# The `dev` extra includes `cluster`. `WHOLE=1` adds the newspapers, which are too slow for CI.
# The tests give up after 30 minutes, and `timeout` ends them if that fails.
test-cluster: cluster-servers
	TYPECASE_WHOLE_GRAPH=$(WHOLE) timeout --foreground --signal=KILL 1920 \
		$(BIN)/pytest tests/cluster --exitfirst -o faulthandler_timeout=1700

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

docs: install
	$(BIN)/python -m orchestration.app.reference docs

# `make bench ONLY="books search"` runs some of them.
bench: install
	$(BIN)/python -m benchmarks $(ONLY)
