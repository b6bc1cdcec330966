# Needs only Python 3.11 or later. Every target installs what it uses into $(VENV), from uv.lock.

VENV ?= .venv
PYTHON ?= $(shell for name in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
# Left empty, these come from the settings file, or else are 127.0.0.1 and 2222.
LISTEN =
PORT =
# The port for browsers. Left empty, it is the settings file's, or else 8022 while on loopback.
WEB =
ARGS ?=
BENCH ?= tests/benchmarks

UV_VERSION := 0.13.15
BIN := $(VENV)/bin
UV := $(BIN)/uv
UV_STAMP := $(VENV)/.uv-$(UV_VERSION)

.PHONY: serve play test test-slow test-browser test-kernel test-postgres test-openspiel test-wheel snapshots bench kernel lint wheel install install-product install-postgres lock

serve: $(VENV)/$(if $(findstring --database,$(ARGS))$(value BACKLINE_DATABASE),.postgres,.product)
	@exec $(BIN)/backline serve $(LISTEN:%=--host %) $(PORT:%=--port %) $(WEB:%=--web %) \
		--offer-web 8022 $(ARGS)

play: $(VENV)/.product
	@exec $(BIN)/backline play $(ARGS)

# Tests start many processes, and each would otherwise compile every library anew.
test: $(VENV)/.development
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not slow" $(ARGS)

# Those that start many processes or play many games, and would take `make test` past five minutes.
test-slow: $(VENV)/.development
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m slow $(ARGS)

# The kernel's C under sanitisers, and whether kernel.wasm is what it gives. Needs a C compiler.
test-kernel: $(VENV)/.kernel
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest tests/kernel $(ARGS)

# The server's tests again, with its data in a PostgreSQL that they start for themselves.
test-postgres: $(VENV)/.development
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest --numprocesses auto --maxprocesses 4 --postgres tests/server $(ARGS)

# Plays in a real browser, at desktop and phone sizes. It needs `chromium` on the PATH, or CHROMIUM.
test-browser: $(VENV)/.browser
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest tests/browser $(ARGS)

# Plays the example games in step with OpenSpiel's, and tests the adapters for it and PettingZoo.
test-openspiel: $(VENV)/.openspiel
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest --numprocesses 2 --dist worksteal tests/open_spiel $(ARGS)

# The main job from the wheel, with the lowest, the locked and the newest libraries that it permits.
# For one of them: make test-wheel ARGS=lowest
test-wheel: $(VENV)/.development
	.ci/wheel $(VENV) $(ARGS)

# After a change to shipped content or to screens. Read the diff before keeping it.
snapshots: $(VENV)/.development
	$(BIN)/backline test --snapshot-update
	$(BIN)/pytest --quiet tests/ui/textual/table/test_snapshots.py --snapshot-update
	$(BIN)/python -m tests.tools.pictures

# One at a time, so that they do not slow each other. For one file: make bench BENCH=PATH
bench: $(VENV)/.openspiel
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest --capture no --verbose $(BENCH) $(ARGS)

# After a change to the kernel's C, or to the numbers that it shares with Python. Commit the result.
kernel: $(VENV)/.kernel
	$(BIN)/clang-format -i engine/backline_engine/wasm/kernel/*.[ch]
	$(BIN)/python -m tests.tools.build_kernel $(ARGS)

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel: $(VENV)/.product
	$(UV) build --quiet --python $(BIN)/python --no-build-isolation $(ARGS)

install: $(VENV)/.development

install-product: $(VENV)/.product

install-postgres: $(VENV)/.postgres

# The lock keeps versions and hashes but no addresses, so that it installs from any index.
# To move a pin: make lock ARGS="--upgrade-package NAME"
lock: $(UV_STAMP)
	$(UV) lock --python $(BIN)/python $(ARGS)
	sed -E -e 's#registry = "https?://[^"]*"#registry = "index"#' \
		-e 's#url = "https?://[^"]*/([^/"]*)"#path = "\1"#' uv.lock > $(VENV)/uv.lock
	mv $(VENV)/uv.lock uv.lock

$(BIN)/python:
	$(or $(PYTHON),$(error Backline needs Python 3.11 or later; name one with PYTHON=)) -m venv $(VENV)

$(UV_STAMP): | $(BIN)/python
	@$(BIN)/python -m ensurepip > /dev/null
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)
	@touch $@

# Installs the locked packages of the product and of dependency group $(1). The last step may fetch
# nothing, so it fails if pyproject.toml asks for something that the lock does not hold.
define install_locked
	@echo "Installing into $(VENV) from uv.lock"
	@$(UV) export --quiet --python $(BIN)/python --frozen --no-emit-project --no-default-groups \
		--group $(1) --output-file $@.txt
	@$(UV) pip install --quiet --python $(BIN)/python --require-hashes --requirement $@.txt
	@$(UV) pip install --quiet --python $(BIN)/python --no-index --no-build-isolation \
		--editable . --group $(1) \
		|| { echo "If uv.lock does not cover pyproject.toml, run: make lock" >&2; exit 1; }
	@touch $@
endef

$(VENV)/.product: pyproject.toml uv.lock $(UV_STAMP)
	$(call install_locked,build)

$(VENV)/.development: $(VENV)/.product
	$(call install_locked,dev)

$(VENV)/.postgres: $(VENV)/.product
	$(call install_locked,postgres)

$(VENV)/.openspiel: $(VENV)/.development
	$(call install_locked,openspiel)

$(VENV)/.browser: $(VENV)/.development
	$(call install_locked,browser)

$(VENV)/.kernel: $(VENV)/.development
	$(call install_locked,kernel)
