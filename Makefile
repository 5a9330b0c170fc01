# Meson does the work. CONTRIBUTING.md lists the targets and their variables.
PYTHON ?= /usr/bin/python3
WERROR ?= false
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 60
# SYCL is built once `tools/toolchain sycl` has installed its compiler.
SYCL_COMPILER ?= $(addsuffix /bin/icpx,$(shell tools/toolchain --path sycl))
# Where no nvcc is on the PATH, that of `tools/toolchain cuda` is used.
NVCC ?= $(if $(shell command -v nvcc),,$(addsuffix /bin/nvcc,$(shell tools/toolchain --path cuda)))
# A clang that builds HIP where there is no ROCm. A build folder remembers it.
test-builds audit: HIP_COMPILER ?= clang-19

VERSION := $(shell sed -n "s/^  version: '\(.*\)',/\1/p" meson.build)
MODELS_FLAG = -Dmodels='$(if $(MODELS),$(if $(filter none,$(MODELS)),none,$(abspath $(MODELS))))'
COMMON = --prefix=$(PREFIX) -Dwerror=$(WERROR) $(MODELS_FLAG) -Dnvcc='$(NVCC)' \
    $(if $(HIP_COMPILER),-Dhip_compiler='$(HIP_COMPILER)') -Dsycl_compiler='$(SYCL_COMPILER)' \
    -Dinstall_libvmaf=$(if $(filter install-libvmaf,$(MAKECMDGOALS)),true,false) $(MESON_FLAGS)
NO_GPU = -Dcuda=disabled -Dhip=disabled -Dsycl=disabled
INSTRUMENTED = $(COMMON) $(HOST_TIERS) $(NO_GPU) -Dtests=true -Dbuildtype=debug -Doptimization=1
PYTEST = $(PYTHON) -m pytest -n auto
INSTALL = DESTDIR='$(DESTDIR)' meson install -C build --no-rebuild --quiet
INSTALL_TAGS = runtime,devel,man,doc

# Code that this processor cannot run is not worth building for a test.
HOST_TIERS = -Davx512=$(shell grep -qs avx512bw /proc/cpuinfo && echo true || echo false)

MAKEFLAGS += --no-print-directory

# Building and running

.PHONY: all run bench ffmpeg clean
all:
	@tools/configure build $(COMMON)
	@ninja -C build

# The paths reach the shell as variables, so they may hold any character.
export REF DIS
run:
	@tools/setup build
	@$(MAKE) all
ifeq ($(REF)$(DIS),)
	build/patterns 1280 720 8 24 scene build/sample_ref.y4m build/sample_dis.y4m
	build/fovea -r build/sample_ref.y4m -d build/sample_dis.y4m $(ARGS)
else
	@build/fovea -r "$${REF:?set both REF and DIS}" -d "$${DIS:?set both REF and DIS}" $(ARGS)
endif

# ARGS goes to the benchmark of the metrics, and FILES_ARGS to that of compressed files.
bench:
	@tools/setup build check
	@$(MAKE) all
	$(PYTHON) bench/bench.py $(if $(PEER),--peer '$(PEER)') $(ARGS)
	$(PYTHON) bench/files.py $(FILES_ARGS)

ffmpeg: all
	@tools/ffmpeg build

clean:
	rm -rf build build-*/

# Checking

.PHONY: check test test-full test-builds test-tsan test-ffmpeg arm macos fuzz soak coverage lint audit
.PHONY: windows windows-short windows-full
# The quick loop: one optimised build with asserts, and no browser, Dask or GPU compiler.
CORE_TESTS = $(addprefix tests/,metrics engine model recorded report cli python/test_abi.py \
    test_layers.py test_docs.py)
BROWSER_TESTS = $(shell grep -rlE '^(import|from) browser' $(CORE_TESTS))
check:
	@tools/setup build check
	@tools/configure build-check $(COMMON) $(NO_GPU) $(HOST_TIERS) -Dtests=true -Db_ndebug=false
	@ninja -C build-check
	@FOVEA_BUILDS=build-check $(PYTEST) $(CORE_TESTS) $(BROWSER_TESTS:%=--ignore=%) \
	    -k 'not device_equals_scalar'

test: test-builds $(if $(wildcard build-arm),arm)
	@$(if $(wildcard build-windows),ninja -C build-windows)
	@FOVEA_BUILDS='build build-sanitize' $(PYTEST)

test-full: ARM_TARGETS = all
test-full: $(if $(and $(shell command -v micromamba),$(filter x86_64,$(shell uname -m))),test-release)
test-full: test-builds test-tsan $(if $(shell command -v micromamba),test-ffmpeg macos) \
    $(if $(filter amd64,$(shell dpkg --print-architecture 2>/dev/null)),arm windows-full)
	@FOVEA_TEST_FULL=1 FOVEA_BUILDS='build build-sanitize' $(PYTEST) \
	    --ignore tests/install/test_downloads.py

test-builds: COMMON += -Dmetal=enabled
test-builds:
	@tools/setup build test package
	@tools/configure build $(COMMON) -Dtests=true
	@tools/configure build-sanitize $(INSTRUMENTED) -Db_sanitize=address,undefined
	@ninja -C build
	@ninja -C build-sanitize

THREADED = engine/api engine/sharing load/threads media/job
test-tsan:
	@tools/setup build test
	@tools/configure build-tsan $(INSTRUMENTED) -Db_sanitize=thread
	@ninja -C build-tsan $(addprefix tests/,$(subst /,_,$(THREADED)))
	@FOVEA_BUILDS=build-tsan $(PYTEST) $(THREADED:%=tests/%.c)

test-ffmpeg: test-builds
	@tools/toolchain ffmpeg_latest
	@tools/configure build-ffmpeg -Dwerror=true -Dffmpeg=enabled -Dmodels=none -Dcuda=disabled \
	    -Dpkg_config_path="$$(tools/toolchain --path ffmpeg_latest)/lib/pkgconfig"
	@ninja -C build-ffmpeg fovea-ffmpeg.so
	@FOVEA_FFMPEG_PLUGIN='$(CURDIR)/build-ffmpeg/fovea-ffmpeg.so' $(PYTEST) tests/media

# The short tests need only a part of the build.
ARM_TARGETS = fovea tests/metrics_registry tests/ops_planes
arm:
	@tools/setup build arm
	@tools/toolchain arm
	@tools/configure build-arm --cross-file tools/aarch64.ini \
	    --cross-file "$$(tools/toolchain --path arm)/libraries.ini" -Dwerror=$(WERROR) \
	    $(MODELS_FLAG) -Dtests=true
	@ninja -C build-arm $(ARM_TARGETS)

# WINDOWS_FFMPEG names the folder in which an FFmpeg for Windows is installed.
WINDOWS_FFMPEG ?= $(shell tools/toolchain --path windows_libraries)
windows:
	@tools/setup build windows
	@tools/toolchain windows
	@tools/configure build-windows --cross-file tools/windows.ini \
	    --cross-file "$$(tools/toolchain --path windows)/libraries.ini" -Dwerror=$(WERROR) \
	    -Dpkg_config_path='$(WINDOWS_FFMPEG:%=%/lib/pkgconfig)' $(MODELS_FLAG) -Dtests=true \
	    $(MESON_FLAGS)
	@ninja -C build-windows $(WINDOWS_TARGETS)
	@$(if $(WINDOWS_FFMPEG),ln -sf '$(abspath $(WINDOWS_FFMPEG))'/bin/*.dll build-windows)

# The builds that tests/windows runs under Wine: a quick one for CI, and one with FFmpeg.
windows-short:
	@tools/setup wine
	@$(MAKE) windows WINDOWS_FFMPEG= MESON_FLAGS='-Davx512=false -Doptimization=1'

windows-full:
	@tools/setup build release windows wine
	@tools/toolchain windows_libraries
	@$(MAKE) windows MESON_FLAGS='-Davx512=true -Doptimization=3'

# Nothing here can run the result, so it is not optimised. The toolchain has macOS's Python 3.9.
macos:
	@tools/setup build macos
	@tools/toolchain macos
	@tools="$$(tools/toolchain --path macos)" && PATH="$$tools/bin:$$PATH" \
	    tools/configure build-macos --cross-file "$$tools/sdk.ini" --cross-file tools/macos.ini \
	    -Dbuildtype=plain -Dwerror=$(WERROR) -Dffmpeg=enabled -Dtests=true $(MODELS_FLAG)
	@ninja -C build-macos

fuzz: all
	@tools/setup test
	@FOVEA_FUZZ_SECONDS=$(FUZZ_SECONDS) $(PYTHON) -m pytest -s tests/fuzz/test_fuzz.py

soak: test-builds
	@FOVEA_TEST_FRAMES=500000 build/tests/load_soak

coverage:
	@tools/setup build test package
	@tools/configure build-coverage $(INSTRUMENTED) -Db_coverage=true
	@ninja -C build-coverage
	@find build-coverage -name '*.gcda' -delete
	@FOVEA_BUILDS=build-coverage $(PYTEST) --ignore tests/fuzz/test_fuzz.py \
	    --ignore tests/install --ignore tests/python
	@$(PYTHON) tools/coverage.py build-coverage

lint: test-builds
	@tools/setup lint
	@tools/lint

audit:
	@tools/setup build test
	@tools/toolchain sycl ocloc
	@$(MAKE) all HIP_COMPILER='$(HIP_COMPILER)'
	@$(PYTHON) tools/audit.py build $(if $(DEVICE),--device $(DEVICE))

# Installing and packaging

.PHONY: install install-libvmaf dist deb release test-release
install: all
	$(INSTALL) --tags $(INSTALL_TAGS)

# Apart from `install`, since it replaces any libvmaf under PREFIX.
install-libvmaf: all
	$(INSTALL) --tags libvmaf

dist:
	@mkdir -p build
	@git archive --prefix=fovea-$(VERSION)/ -o build/fovea-$(VERSION).tar.gz HEAD
	@echo build/fovea-$(VERSION).tar.gz

deb: override PREFIX = /usr
deb:
	@tools/setup build package
	@tools/configure build-deb -Dnvidia_archs=portable -Damd_archs=portable $(COMMON) \
	    -Dinstalled_by=deb -Dsycl=disabled
	@ninja -C build-deb
	@packaging/deb build-deb $(INSTALL_TAGS) build-deb

# docs/contributing/releasing.md explains these two. FOVEA_DOWNLOADS names files that are built already.
SYSTEMS ?= linux windows
release:
	@tools/setup build release $(filter windows,$(SYSTEMS))
	@MODELS='$(or $(MODELS),$(wildcard ../shared/models))' MESON_FLAGS='$(MESON_FLAGS)' \
	    packaging/release build-release $(SYSTEMS)

test-release: test-builds $(if $(FOVEA_DOWNLOADS),,release)
	@tools/setup windows wine bare
	@FOVEA_TEST_FULL=1 $(PYTHON) -m pytest tests/install/test_downloads.py
