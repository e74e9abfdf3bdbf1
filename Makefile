# `make run` and `make test` do all set-up on a fresh machine with Rust, git, make and a C compiler.

VENV := target/venv
DESKTOP_PACKAGES := xvfb openbox dbus at-spi2-core fonts-dejavu-core galculator chromium bubblewrap
BIOME := target/biome/node_modules/.bin/biome
PEERS := @playwright/mcp@0.0.86 agent-browser@0.41.2
CLIENTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0
VERSION = $(shell cargo pkgid -p agent | sed 's/.*[@\#]//')
DIST = agent-$(VERSION)-$(shell rustc --print host-tuple)

# The plugins are the same for every profile and platform, so they are compiled once.
export AGENT_PLUGIN_TARGET_DIR := $(CURDIR)/target/plugins

.PHONY: run build test-build test tasks miniwob eval test-eval test-local-model test-clients test-desktops test-wine flows lint cross-check bench pictures aim trees soak uinput-check dist install-check app test-setup wasm-target npm

run: build
	@if [ "$$(uname)" = Linux ] && [ -z "$$DISPLAY$$WAYLAND_DISPLAY" ]; then \
		.ci/install-packages $(DESKTOP_PACKAGES) || echo "The private desktop and the browser need them."; \
	fi
	target/release/agent $(ARGS)

build: wasm-target
	cargo build --locked --release -p agent

test-build: wasm-target
	cargo test --locked --workspace --no-run

test: test-setup
	cargo test --locked --workspace --no-fail-fast
	.ci/install-packages jq
	$(VENV)/bin/python tests/skill
	$(VENV)/bin/python tests/manual

tasks: test-setup
	cargo test --locked -p agent --test tasks -- --all $(ARGS)
	$(if $(ARGS),,$(MAKE) miniwob test-eval)

miniwob: test-setup
	cargo build --locked -p agent
	$(VENV)/bin/python tests/miniwob $(ARGS)

eval: EVAL = tests/eval
test-eval: EVAL = tests/eval/selftest
eval test-eval: test-setup
	built=$$(cargo test --locked -p agent --test tasks --no-run --message-format json-render-diagnostics) && \
	path_of() { printf '%s\n' "$$built" | sed -n 's|.*"executable":"\([^"]*/'"$$1"'\)".*|\1|p'; } && \
	AGENT_BIN=$${AGENT_BIN:-$$(path_of agent)} TASKS_BIN=$${TASKS_BIN:-$$(path_of 'tasks-[0-9a-f]*')} \
	exec $(VENV)/bin/python $(EVAL) $(ARGS)

test-local-model: test-setup
	tests/local-model/run

test-clients: test-setup npm
	npm install --prefix target/clients --ignore-scripts --no-audit --no-fund $(CLIENTS)
	cargo build --locked -p agent
	@# An X server in there would take display 0, and with a shared /tmp the real one's socket too.
	bwrap --dev-bind / / --unshare-net --perms 1777 --tmpfs /tmp/.X11-unix --die-with-parent \
		$(VENV)/bin/python tests/clients $(ARGS)

flows: test-setup
	rm -rf target/flows
	-cargo test --locked -p agent --test tasks -- --all --save-flows $(CURDIR)/target/flows $(ARGS)
	cargo test --locked -p agent --test tasks -- --all --flows $(CURDIR)/target/flows $(ARGS)

test-desktops: build
	.ci/install-packages debootstrap debian-archive-keyring
	tests/desktops/run $(ARGS)

test-wine: test-setup
	rustup target add x86_64-pc-windows-gnu
	.ci/install-packages gcc-mingw-w64-x86-64-win32 wine wine64
	cargo build --locked --target x86_64-pc-windows-gnu -p agent
	x86_64-w64-mingw32-gcc -Wall -Werror -shared tests/desktops/bcryptprimitives.c \
		-o target/x86_64-pc-windows-gnu/debug/bcryptprimitives.dll
	cargo test --locked -p agent --test e2e -- --ignored --test-threads 1 wine::

lint: test-setup $(BIOME)
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	git grep -lE '^#!.*(/| )(ba)?sh$$|^# shellcheck shell=' | xargs shellcheck
	$(VENV)/bin/ruff check --no-cache .
	$(BIOME) ci

# A C build script cannot run for macOS from here, so only the crates without one are checked.
cross-check: wasm-target
	rustup target add aarch64-apple-darwin x86_64-pc-windows-gnu
	.ci/install-packages gcc-mingw-w64-x86-64-win32
	cargo clippy --locked --target aarch64-apple-darwin -p agent-broker -p agent-desktop -p agent-process -- -D warnings
	cargo clippy --locked --target x86_64-pc-windows-gnu --workspace -- -D warnings

bench: test-setup npm
	npm install --prefix target/peers --ignore-scripts --no-audit --no-fund $(PEERS)
	cargo bench --locked -p agent --bench bench -- $(ARGS)

pictures: test-setup
	.ci/install-packages imagemagick
	cargo test --locked --release -p agent --test pictures

test-setup: wasm-target $(VENV)/installed
	.ci/install-packages $$(grep -v '^#' tests/packages.txt)

wasm-target:
	rustup target add wasm32-wasip2

npm:
	command -v npm || .ci/install-packages npm

$(BIOME): | npm
	npm install --prefix target/biome --ignore-scripts --no-audit --no-fund @biomejs/biome@2.6.12

$(VENV)/installed: tests/requirements.txt
	.ci/install-packages python3-venv
	/usr/bin/python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r tests/requirements.txt
	touch $@

aim: test-setup
	cargo test --locked --release -p agent --test aim -- --seeds 0..24 $(ARGS)

trees: test-setup
	cargo test --locked -p agent --test trees -- $(ARGS)

soak: test-setup
	tests/soak/run $(ARGS)
	$(if $(ARGS),,cargo test --locked -p agent --test e2e -- --ignored a_thousand_rows)

app: build
	host/broker/bundle/build.sh target/release/agent target

uinput-check:
	.ci/install-packages qemu-system-x86 cpio
	cargo build --locked -p agent-desktop --example uinput_guest
	host/desktop/setup/check-uinput.sh target/debug/examples/uinput_guest target/uinput

dist: build
	rm -rf target/dist
	mkdir -p target/dist/$(DIST)/completions target/dist/$(DIST)/examples
	cp -R target/release/agent LICENSE README.md SECURITY.md docs target/dist/$(DIST)
	cp -R examples/flows target/dist/$(DIST)/examples
	cp -R host/desktop/setup/70-agent-uinput.rules host/desktop/setup/setup-uinput.sh target/dist/$(DIST)
	target/release/agent completions --man > target/dist/$(DIST)/agent.1
	for shell in bash fish zsh; do \
		target/release/agent completions $$shell > target/dist/$(DIST)/completions/agent.$$shell || exit; \
	done
	tar -C target/dist -czf target/dist/$(DIST).tar.gz $(DIST)

install-check: dist
	.ci/install-packages $(DESKTOP_PACKAGES) tmux
	tests/install/check target/dist/$(DIST).tar.gz
