BIN := .venv/bin
BLENDERS := 4.5 5.2

export ORT_DISABLE_TELEMETRY := 1
# glibc would hand each large array back to the system, and fault it in again for the next.
test-python test-blender: export MALLOC_MMAP_THRESHOLD_ := 1000000000
test-python test-blender: export MALLOC_TRIM_THRESHOLD_ := 1000000000

.PHONY: demo test lint test-python test-blender extension extension-cuda gpu setup blenders system-packages
.NOTPARALLEL:

demo: setup
	$(BIN)/python examples/countdown.py --width 960

test: lint test-python test-blender

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

test-python: setup
	tools/install-vulkan
	$(BIN)/pytest --numprocesses 2 --dist worksteal --ignore tests/blender

# A Blender whose Python cannot be had is skipped, unless ALL_BLENDERS is set, as it is in CI. The others run side by
# side, because neither keeps two cores busy.
test-blender: blenders
	@jobs=; tested=; skipped=; failed=; \
	for version in $(BLENDERS); do \
		folder=.venv-blender-$$version; \
		if [ -e $$folder/ready ]; then \
			$$folder/bin/pytest --confcutdir tests/blender tests/blender > $$folder/test.log 2>&1 & \
			jobs="$$jobs $$version:$$!"; \
		else \
			skipped="$$skipped $$version"; \
		fi; \
	done; \
	trap 'for job in $$jobs; do kill $${job#*:}; done; exit 130' INT TERM; \
	for job in $$jobs; do \
		version=$${job%:*}; \
		if wait $${job#*:}; then tested="$$tested $$version"; else failed="$$failed $$version"; fi; \
		cat .venv-blender-$$version/test.log; \
	done; \
	echo "The extension passed in Blender:$${tested:- none}.$${failed:+ FAILED:$$failed.}$${skipped:+ NOT TESTED, for want of its Python:$$skipped.}"; \
	[ -n "$$tested" ] && [ -z "$$failed$(if $(ALL_BLENDERS),$$skipped)" ]

extension: setup
	$(BIN)/python tools/build_extension.py

extension-cuda: setup
	$(BIN)/python tools/build_extension.py --cuda

gpu: setup
	tools/set-up gpu

setup: .venv/ready

blenders: $(BLENDERS:%=.venv-blender-%/ready)

system-packages:
	@tools/install-system-packages

.venv/ready: pyproject.toml training/pyproject.toml | system-packages
	tools/set-up

.venv-blender-%/ready: pyproject.toml | system-packages
	tools/set-up $*
