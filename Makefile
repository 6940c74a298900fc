# Each target installs what it needs. docs/development.md describes them.

PYTHON ?= $(or $(shell command -v python3),python)
WORKERS ?= auto
REQUIREMENTS := pyproject.toml $(wildcard constraints/*.txt)
# In worker processes, so that a crash of bpy at exit cannot change the verdict.
PYTEST := -m pytest --numprocesses $(WORKERS) --maxprocesses 4 --dist loadfile
LEFT_OUT := blender or window or chromium or firefox or tsc or release or wine or one_blender

.PHONY: demo test test-oldest test-newest test-release test-windows test-windows-quick test-godot
.PHONY: lint dist bench samples screenshots

demo: .venv/.has-sightline
	.venv/bin/sightline demo

test: .venv/.has-test
	.venv/bin/python $(PYTEST) $(TESTS)

test-oldest test-newest: test-%: .venv-%/.has-test
	.venv-$*/bin/python $(PYTEST) -m "not ($(LEFT_OUT))" $(TESTS)

test-release: .venv/.has-test .venv-oldest/.has-test .venv-newest/.has-test
	.venv/bin/python -m pytest -m release tests/packaging

test-windows-quick: TESTS = tests/cli/test_command.py tests/cli/test_console.py tests/core/test_rays.py \
	tests/report/test_atomic.py tests/report/test_files.py tests/ui/test_stored_paths.py
test-windows test-windows-quick: .venv/.has-test
	PYTHON=.venv/bin/python tools/windows-python --install
	.venv/bin/python -m pytest -m wine tests/packaging
	tools/windows-python $(PYTEST) -m "not ($(LEFT_OUT) or opengl)" $(TESTS)

test-godot: .venv/.has-test
	$(if $(GODOT),,tools/godot --install)
	.venv/bin/python $(PYTEST) tests/godot

lint: .venv/.has-lint
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

dist: .venv/.has-dist
	.venv/bin/python -m tools.dist

bench: .venv/.has-sightline
	.venv/bin/python -m benchmarks $(if $(LEVELS),--levels "$(LEVELS)")

# Saved by the oldest Blender, which cannot open the files of the newest.
samples: .venv-oldest/.has-sightline
	.venv-oldest/bin/python -m samples

screenshots: .venv/.has-test
	.venv/bin/python -m tools.screenshots
	.venv/bin/python -m tools.report_screenshot

.venv/.has-sightline .venv-oldest/.has-sightline: $(REQUIREMENTS)
	@"$(PYTHON)" tools/environment.py $(@D)
	@touch $@

.venv/.has-test .venv/.has-lint .venv/.has-dist .venv-oldest/.has-test .venv-newest/.has-test: $(REQUIREMENTS)
	@"$(PYTHON)" tools/environment.py $(@D) --extra $(subst .has-,,$(@F))
	@touch $@ $(@D)/.has-sightline
