# The everyday commands. CMake does the building; each target first installs the Debian packages it lacks.
BUILD ?= build
WERROR ?= OFF
JOBS ?= $(shell nproc)
# A folder with corpus/ and kernels/, whose tests run too where it is present.
CORPUS ?= $(abspath $(dir $(wildcard ../shared/corpus)))
# For `make bench`: a folder with DXC's bin/ and lib/, and a folder of production containers.
DXC ?=
SHADERS ?=
BENCHES ?= $(shell grep -l __main__ bench/*.py)

BUILD_PACKAGES = build-essential cmake ninja-build pkg-config libyaml-dev libjansson-dev libcmocka-dev
TEST_PACKAGES = $(BUILD_PACKAGES) clang-22 llvm-22 python3
CONFIGURE = cmake -S . -G Ninja -DDXK_WERROR=$(WERROR) -DDXK_CORPUS=$(CORPUS) -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

.PHONY: all configure demo test sanitize lint bench clean

all: configure
	@cmake --build $(BUILD) -j $(JOBS) --target dxilkit_program

configure:
	@scripts/install-packages $(BUILD_PACKAGES)
	@$(CONFIGURE) -B $(BUILD) >/dev/null

demo: all
	@scripts/install-packages clang-22
	$(BUILD)/dxilkit compile examples/histogram.hlsl -T cs_6_6 -o $(BUILD)/histogram.dxil
	$(BUILD)/dxilkit info $(BUILD)/histogram.dxil
	$(BUILD)/dxilkit run examples/histogram.yaml $(BUILD)/histogram.dxil --dump

test: configure
	@scripts/install-packages $(TEST_PACKAGES)
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

sanitize:
	@scripts/install-packages $(TEST_PACKAGES)
	$(CONFIGURE) -B $(BUILD)-sanitize -DDXK_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug >/dev/null
	cmake --build $(BUILD)-sanitize -j $(JOBS)
	ctest --test-dir $(BUILD)-sanitize -j $(JOBS) --output-on-failure

lint: configure
	@scripts/install-packages git clang-format-14 clang-tidy-14 shellcheck flake8 mypy
	scripts/lint $(BUILD) $(JOBS)

bench: configure
	@scripts/install-packages $(TEST_PACKAGES) time
	@cmake --build $(BUILD) -j $(JOBS) --target all bench_programs >/dev/null
	@set -e; for script in $(BENCHES); do \
	  BUILD=$(BUILD) CORPUS=$(CORPUS) DXC=$(DXC) SHADERS=$(SHADERS) python3 $$script; done

include $(wildcard make/*.mk)

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize
