PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-networks lint bench pins setup system

# Exit code 1 is the point: one of the two posts is broken on purpose.
demo: setup
	$(BIN)/cardgate publish cards/carousel.yaml demo/too-long.yaml; test $$? -eq 1
	@echo "The carousel is in published/. The post that was broken on purpose is not: open out/index.html to see why."

test: lint
	$(BIN)/pytest -q -n 2

# The same contract, against a real Bluesky server on loopback.
test-networks: setup tools/bluesky/node_modules
	REAL_NETWORKS=1 $(BIN)/pytest -q tests/publish/test_contract.py -k RealBluesky

# SQLite's bindings are compiled against this machine's Node, so nothing is downloaded but packages.
tools/bluesky/node_modules: tools/bluesky/package.json | system
	cd tools/bluesky && npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	cd tools/bluesky && npm_config_build_from_source=true \
		npm_config_nodedir="$$(node -p 'path.resolve(process.execPath, "../..")')" npm rebuild better-sqlite3
	@touch $@

lint: setup tools/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	tools/node_modules/.bin/eslint --config tools/eslint.config.mjs cardgate

# PAGES names more folders of ready pages to time.
bench: setup
	$(BIN)/python benchmarks/speed.py benchmarks/labelled/cards $(PAGES)

# After changing the dependencies in pyproject.toml.
pins: setup
	$(BIN)/uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.txt

setup: .venv/installed

tools/node_modules: tools/package.json | system
	cd tools && npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	@touch $@

system:
	@PYTHON=$(PYTHON) tools/system-packages.sh

.venv/installed: requirements.txt pyproject.toml | system
	@echo "Installing the pinned Python packages into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@
