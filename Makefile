PYTHON ?= python3
# `make install EXTRAS=dev` leaves out torch, which entities, subjects, embeddings and the `gpu` profile need.
EXTRAS ?= dev,neural
BIN := .venv/bin

.PHONY: install demo test lint docs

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
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

docs: install
	$(BIN)/python -m orchestration.reference docs
