# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The front door. Meson does the building, into build/.

PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3

.PHONY: all demo test test-sound-servers test-vm test-interop test-cross test-deep lint bench compare module deb install clean
.NOTPARALLEL:

all: build/build.ninja
	@ninja -C build

build/build.ninja:
	@tools/scripts/install-packages build
	meson setup build --prefix=$(PREFIX) $(MESON_OPTIONS)

build/sanitize/build.ninja: | build/build.ninja
	meson setup build/sanitize -Db_sanitize=address,undefined -Doptimization=1 $(MESON_OPTIONS)

demo: all
	@tools/scripts/install-packages demo
	@tools/scripts/demo "$$MODEL" "$$PHRASE"

test: all build/sanitize/build.ninja
	@tools/scripts/install-packages demo test
	meson test -C build/sanitize --print-errorlogs
	$(PYTHON) -m pytest -q -n 3 --dist loadfile tests/programs

test-sound-servers: all
	tests/system/sound-servers/run

test-vm: all
	tests/system/vm/run
	tests/system/service/run

test-interop: all
	tests/interop/run
	tests/interop/whisper/run
	tests/interop/wyoming/run

test-cross:
	tests/system/cross/run

test-deep: all
	tests/fuzz/run 600
	tests/system/soak/run
	tests/system/vm/run-deep

lint: all
	tools/scripts/lint
	driver/lint

bench: all
	@tests/measure/bench/run-confirmer
	@tests/measure/bench/run-wyoming
	@tests/measure/bench/run-phrases
	@tests/measure/bench/run-folder
	@tests/measure/bench/run
	@tests/measure/bench/run-counts

compare: all
	@tests/measure/run $(DATA) --table words --table drawn --table delay --table peers

module:
	driver/build-module

deb:
	tools/scripts/build-deb $(MODEL)

# Under sudo, root's files in build/ would stop its owner's next make.
AS_OWNER = $(shell [ -O build ] || [ $$(id -u) != 0 ] || \
	stat -c 'setpriv --reuid=%u --regid=%g --clear-groups' build)

install: build/build.ninja
	@meson introspect --buildoptions build | grep -qF '"prefix", "value": "$(PREFIX)"' || \
		$(AS_OWNER) meson configure build --prefix=$(PREFIX)
	$(AS_OWNER) ninja -C build
	meson install -C build --no-rebuild

clean:
	rm -rf build
