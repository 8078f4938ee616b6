# The entry points. meson.build describes the build itself.

BUILD ?= build
MESON_OPTIONS ?=
JOBS ?= $(shell nproc)
NINJA = ninja -C $(BUILD) -j$(JOBS)
export BECK = $(abspath $(BUILD))/beck

.PHONY: all configure run test lint format interop sanitize bench clean

all: configure
	@$(NINJA) beck

# Configures on first use, and again whenever a source file has come or gone.
configure:
	@.ci/packages build
	@test -f $(BUILD)/build.ninja || meson setup $(BUILD) $(MESON_OPTIONS)
	@find src cmd tests -name '*.cpp' | sort >$(BUILD)/sources.new
	@test ! -f $(BUILD)/sources || cmp -s $(BUILD)/sources $(BUILD)/sources.new \
	  || meson setup --reconfigure $(BUILD) >/dev/null
	@mv $(BUILD)/sources.new $(BUILD)/sources

run: all
	@$(BECK) serve $(ARGS)

test: configure
	@.ci/packages test
	@$(NINJA) beck unit-tests
	@tests/run $(BUILD) $(ARGS)

lint: configure
	@.ci/lint $(BUILD)

format:
	@find src cmd tests -name '*.cpp' -o -name '*.h' | xargs clang-format-19 -i

interop: configure
	@$(NINJA) beck codec-mirror
	@tests/interop/run $(ARGS)

# Both suites under AddressSanitizer and UBSan, and then under ThreadSanitizer.
SANITIZED = -Doptimization=1 -Ddebug=true -Dwerror=false -Db_lundef=false
sanitize:
	UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 $(MAKE) test BUILD=$(BUILD)/address \
	  MESON_OPTIONS="$(SANITIZED) -Db_sanitize=address,undefined" ARGS="-m 'not footprint'"
	TSAN_OPTIONS=halt_on_error=1 $(MAKE) test BUILD=$(BUILD)/thread \
	  MESON_OPTIONS="$(SANITIZED) -Db_sanitize=thread" ARGS="-m 'not footprint'"

bench: all
	@tests/bench/run $(ARGS)

clean:
	rm -rf $(BUILD)
