# The everyday commands, which need GCC 16 and CMake 4.4. Each target first installs the Debian packages it lacks.
BUILD ?= build
WERROR ?= OFF
JOBS ?= $(shell nproc)
# A folder with corpus/ and kernels/, whose tests run too where it is present.
CORPUS ?= $(abspath $(dir $(wildcard ../shared/corpus)))
# For `make bench`: a folder with DXC's bin/ and lib/, and a folder of production containers.
DXC ?=
SHADERS ?=
BENCHES ?= $(shell grep -l __main__ bench/*.py)
PORTS ?= windows aarch64 wasm32
FUZZ_TARGETS ?= container bitcode text yaml root_signature pipeline validate compile run
FUZZ_SECONDS ?= 600

BUILD_PACKAGES = libc6-dev binutils ninja-build pkg-config libyaml-dev libjansson-dev libcmocka-dev
TEST_PACKAGES = $(BUILD_PACKAGES) clang-22 llvm-22 python3 strace
CONFIGURE = cmake -S . -G Ninja -DDXK_WERROR=$(WERROR) -DDXK_CORPUS=$(CORPUS) -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
IN_TESTS = cd tests && BUILD=$(abspath $(BUILD)) CORPUS=$(CORPUS) bash

.PHONY: all configure everything demo test sanitize check-install ports fuzz lint bench clean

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

everything: configure
	@scripts/install-packages $(TEST_PACKAGES)
	cmake --build $(BUILD) -j $(JOBS)

test: everything
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

sanitize:
	@scripts/install-packages $(TEST_PACKAGES)
	$(CONFIGURE) -B $(BUILD)-sanitize -DDXK_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug >/dev/null
	cmake --build $(BUILD)-sanitize -j $(JOBS)
	ctest --test-dir $(BUILD)-sanitize -j $(JOBS) --output-on-failure
	$(CONFIGURE) -B $(BUILD)-threads -DDXK_SANITIZE=thread -DCMAKE_BUILD_TYPE=Debug >/dev/null
	cmake --build $(BUILD)-threads -j $(JOBS) --target unit_threads
	ctest --test-dir $(BUILD)-threads -R unit/threads --output-on-failure

# Installs into a scratch folder, and builds other projects against that and against this source tree.
check-install: everything
	@scripts/install-packages git dpkg-dev file
	$(IN_TESTS) install/run.sh

ports: everything
	@scripts/install-packages gcc-mingw-w64-x86-64-win32 wine wine64 gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
	  qemu-user lld-22 wasi-libc libclang-rt-22-dev-wasm32
	$(IN_TESTS) ports/run.sh $(PORTS)

fuzz: all
	@scripts/install-packages clang-22 llvm-22 libclang-rt-22-dev
	$(CONFIGURE) -B $(BUILD)-fuzz -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='-O1 -g' \
	  -DDXK_SANITIZE=address,undefined,fuzzer-no-link >/dev/null
	cmake --build $(BUILD)-fuzz -j $(JOBS) --target fuzzer
	$(IN_TESTS) fuzz/seeds.sh $(abspath $(BUILD))-fuzz/inputs
	printf '%s\n' $(FUZZ_TARGETS) | \
	  xargs -n 1 -P $(JOBS) tests/fuzz/run.sh $(BUILD)-fuzz/tests/fuzz/fuzzer $(BUILD)-fuzz/inputs $(FUZZ_SECONDS)

lint: configure
	@scripts/install-packages git clang-format-22 clang-tidy-22 shellcheck flake8 mypy
	scripts/lint $(BUILD) $(JOBS)

bench: configure
	@scripts/install-packages $(TEST_PACKAGES) time
	@cmake --build $(BUILD) -j $(JOBS) --target all bench_programs >/dev/null
	@set -e; for script in $(BENCHES); do \
	  BUILD=$(BUILD) CORPUS=$(CORPUS) DXC=$(DXC) SHADERS=$(SHADERS) python3 $$script; done

clean:
	rm -rf $(BUILD) $(addprefix $(BUILD)-,sanitize threads fuzz windows aarch64 wasm32)
