PYTHON ?= python3
BIN := .venv/bin
# Some shells export HOST, which must not open the server to the network.
HOST :=

.PHONY: run test lint browser

run: .venv/installed
	@$(BIN)/python app.py $(if $(HOST),--host $(HOST)) $(if $(PORT),--port $(PORT)) $(if $(DATA),--data "$(DATA)") $(if $(BASE_URL),--base-url $(BASE_URL))

test: browser
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

browser: .venv/installed-dev
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| $(BIN)/playwright install --only-shell chromium \
		|| echo "No Chromium could be found or installed, so the browser tests cannot run."

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Gapsheet needs Python 3.11 or newer. Name one: make run PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
# On Linux, PyPI's torch brings several GB of CUDA. It stays as the fallback.
ifeq ($(shell uname)$(PIP_FIND_LINKS)$(PIP_INDEX_URL),Linux)
	-$(BIN)/pip install --retries 1 --no-deps --index-url https://download.pytorch.org/whl/cpu $$(grep ^torch requirements.txt)
endif
	$(BIN)/pip install -r requirements.txt
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	@touch $@
