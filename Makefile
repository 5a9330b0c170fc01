# Meson does the work. Variables: MODELS (a folder of official models), REF, DIS and ARGS (run),
# PEER (bench), DEVICE (audit), PREFIX and DESTDIR (install), WERROR=true, and MESON_FLAGS for
# anything else.
PYTHON ?= /usr/bin/python3
WERROR ?= false
PREFIX ?= /usr/local
VERSION := $(shell sed -n "s/^  version: '\(.*\)',/\1/p" meson.build)
INSTALL_TAGS = runtime,devel,man,doc
MODELS_FLAG = -Dmodels='$(if $(MODELS),$(if $(filter none,$(MODELS)),none,$(abspath $(MODELS))))'
COMMON = --prefix=$(PREFIX) -Dwerror=$(WERROR) $(MODELS_FLAG) $(MESON_FLAGS)
SANITIZE = -Dbuildtype=debug -Doptimization=1 -Db_sanitize=address,undefined -Dcuda=disabled
PYTEST = FOVEA_BUILDS='build build-sanitize' $(PYTHON) -m pytest -n auto

.PHONY: all run test test-full test-builds test-ffmpeg arm lint audit bench install install-libvmaf ffmpeg dist deb clean
.PHONY: test-tsan fuzz soak coverage
MAKEFLAGS += --no-print-directory

# HIP_COMPILER is a clang that builds HIP where there is no ROCm. A build folder remembers it.
COMMON += $(if $(HIP_COMPILER),-Dhip_compiler='$(HIP_COMPILER)')
test-builds audit: HIP_COMPILER ?= clang-19
test-builds: COMMON += -Dmetal=enabled
SANITIZE += -Dhip=disabled

# SYCL is built once `tools/toolchain sycl` has installed its compiler.
SYCL_COMPILER ?= $(addsuffix /bin/icpx,$(shell tools/toolchain --path sycl))
COMMON += -Dsycl_compiler='$(SYCL_COMPILER)'
SANITIZE += -Dsycl=disabled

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

test-builds:
	@tools/setup build test package
	@tools/configure build $(COMMON) -Dtests=true
	@tools/configure build-sanitize $(COMMON) -Dtests=true $(SANITIZE)
	@ninja -C build
	@ninja -C build-sanitize

# For 64-bit Arm, under qemu. The short tests use this build once it is there, and need only a part.
ARM_TARGETS = fovea tests/metrics_registry
arm:
	@tools/setup build arm
	@tools/toolchain arm
	@tools/configure build-arm --cross-file tools/aarch64.ini \
	    --cross-file "$$(tools/toolchain --path arm)/libraries.ini" -Dwerror=$(WERROR) \
	    $(MODELS_FLAG) -Dtests=true
	@ninja -C build-arm $(ARM_TARGETS)
test: $(if $(wildcard build-arm),arm)
test-full: $(if $(filter amd64,$(shell dpkg --print-architecture 2>/dev/null)),arm)
test-full: ARM_TARGETS = all

test: test-builds
	@$(PYTEST)

test-full: test-builds test-tsan
	@FOVEA_TEST_FULL=1 $(PYTEST)

INSTRUMENTED = $(COMMON) -Dtests=true -Dbuildtype=debug -Dcuda=disabled -Dhip=disabled -Dsycl=disabled
THREADED = engine/api load/threads media/job
test-tsan:
	@tools/setup build test
	@tools/configure build-tsan $(INSTRUMENTED) -Doptimization=1 -Db_sanitize=thread
	@ninja -C build-tsan $(addprefix tests/,$(subst /,_,$(THREADED)))
	@FOVEA_BUILDS=build-tsan $(PYTHON) -m pytest -n auto $(THREADED:%=tests/%.c)

FUZZ_SECONDS ?= 60
fuzz: all
	@tools/setup test
	@FOVEA_FUZZ_SECONDS=$(FUZZ_SECONDS) $(PYTHON) -m pytest -s tests/fuzz/test_fuzz.py

soak: test-builds
	@FOVEA_TEST_FRAMES=500000 build/tests/load_soak

coverage:
	@tools/setup build test package
	@tools/configure build-coverage $(INSTRUMENTED) -Doptimization=1 -Db_coverage=true
	@ninja -C build-coverage
	@find build-coverage -name '*.gcda' -delete
	@FOVEA_BUILDS=build-coverage $(PYTHON) -m pytest -n auto --ignore tests/fuzz/test_fuzz.py \
		--ignore tests/install --ignore tests/python
	@$(PYTHON) tools/coverage.py build-coverage

# The media tests, with the plug-in built for conda-forge's newest FFmpeg.
test-ffmpeg: test-builds
	@tools/toolchain ffmpeg_latest
	@tools/configure build-ffmpeg -Dwerror=true -Dffmpeg=enabled -Dmodels=none -Dcuda=disabled \
	    -Dpkg_config_path="$$(tools/toolchain --path ffmpeg_latest)/lib/pkgconfig"
	@ninja -C build-ffmpeg fovea-ffmpeg.so
	@FOVEA_FFMPEG_PLUGIN='$(CURDIR)/build-ffmpeg/fovea-ffmpeg.so' $(PYTHON) -m pytest -n auto tests/media
test-full: $(if $(shell command -v micromamba),test-ffmpeg)

lint: test-builds
	@tools/setup lint
	@tools/lint

audit:
	@tools/setup build test
	@tools/toolchain sycl ocloc
	@$(MAKE) all HIP_COMPILER='$(HIP_COMPILER)'
	@$(PYTHON) tools/audit.py build $(if $(DEVICE),--device $(DEVICE))

bench: all
	$(PYTHON) bench/bench.py $(if $(PEER),--peer '$(PEER)') $(ARGS)

install: all
	DESTDIR='$(DESTDIR)' meson install -C build --no-rebuild --quiet --tags $(INSTALL_TAGS)

# Apart from `install`, since it replaces any libvmaf under PREFIX.
COMMON += -Dinstall_libvmaf=$(if $(filter install-libvmaf,$(MAKECMDGOALS)),true,false)
install-libvmaf: all
	DESTDIR='$(DESTDIR)' meson install -C build --no-rebuild --quiet --tags libvmaf

ffmpeg: all
	@tools/ffmpeg build

dist:
	@mkdir -p build
	@git archive --prefix=fovea-$(VERSION)/ -o build/fovea-$(VERSION).tar.gz HEAD
	@echo build/fovea-$(VERSION).tar.gz

deb:
	@tools/setup build package
	@tools/configure build-deb $(COMMON:--prefix=%=--prefix=/usr) -Dsycl=disabled
	@ninja -C build-deb
	@packaging/deb build-deb $(INSTALL_TAGS) build-deb

clean:
	rm -rf build build-*/
