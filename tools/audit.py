#!/usr/bin/env python3
"""Print the scratch memory of every GPU kernel in a build, and fail if one uses any.

Scratch memory is private arrays and spilled registers. It is slow everywhere, and some Intel
drivers return wrong values from it. A vendor is one function in READERS.
"""

import argparse
import ctypes
import hashlib
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).resolve().parent

# These test a driver's scratch memory, so it is a fault if they use none.
PROBES = {"own/probe_private_array": "private", "own/probe_spill": "spill"}


class AuditError(Exception):
    """The audit could not be made."""


@dataclass(frozen=True, order=True)
class Usage:
    """What one compiled form of a kernel needs."""

    kernel: str  # MODULE/NAME
    target: str
    lanes: int
    private: int = 0
    spill: int = 0
    forbidden: str = ""  # a feature that some devices lack


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise AuditError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def find_tool(name: str, toolchain: str, folder: str = "bin") -> str:
    """Prefers the toolchain that tools/toolchain installed to the PATH."""
    prefix = run(TOOLS / "toolchain", "--path", toolchain).strip()
    found = (prefix and shutil.which(name, path=Path(prefix, folder))) or shutil.which(name)
    if not found:
        raise AuditError(f"{name} is missing; `tools/toolchain {toolchain}` installs it")
    return found


def elf_section(elf: bytes, name: str) -> bytes:
    """The contents of a section of a 64-bit little-endian ELF file."""
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    entry_size, count, names_index = struct.unpack_from("<3H", elf, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", elf, table + i * entry_size) for i in range(count)]
    names = sections[names_index][1]
    for name_offset, offset, size in sections:
        if elf.startswith(name.encode() + b"\0", names + name_offset):
            return elf[offset : offset + size]
    raise AuditError(f"a compiled kernel has no {name} section")


# Intel: the SPIR-V in the SYCL plug-in, compiled by ocloc.

INTEL_TARGET = "dg2-g11"  # Arc A380
SYCL_PLUGIN = "libfovea-sycl.so"
SPIRV_MAGIC, SPIRV_ENTRY_POINT, SPIRV_CAPABILITY = 0x07230203, 15, 17
SPIRV_FORBIDDEN = {10: "fp64", 12: "64-bit atomics"}
# SyclKernel<MODULE::fv_NAME, lanes, registers, unstated> of src/device/sycl/module.cpp, mangled.
SYCL_KERNEL = re.compile(
    r"_ZTSN7fv_sycl\d+(\w+?)10SyclKernelINS\d*_\d+fv_(\w+)ELi(\d+)ELi(\d+)ELb([01])EEE"
)


def spirv_operands(image: bytes, opcode: int) -> Iterator[bytes]:
    at = 20
    while at < len(image):
        found, words = struct.unpack_from("<HH", image, at)
        if found == opcode:
            yield image[at + 4 : at + 4 * words]
        at += 4 * max(words, 1)


class Ocloc:
    """Intel's offline compiler. Its answers are kept in the build folder."""

    def __init__(self, build: Path) -> None:
        self.program = find_tool("ocloc", "ocloc")
        self.version = run(self.program, "--version").strip()
        self.cache = build / "audit-cache" / hashlib.sha256(self.version.encode()).hexdigest()[:16]
        self.cache.mkdir(parents=True, exist_ok=True)

    def describe(self, source: Path, *flags: str) -> str:
        """The .ze_info of the compiled source."""
        flags = ("-q", "-device", INTEL_TARGET, *flags)
        kept = self.cache / hashlib.sha256(repr(flags).encode() + source.read_bytes()).hexdigest()
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=self.cache) as folder:
                output = ["-out_dir", folder, "-output", "kernel", "-output_no_suffix"]
                run(self.program, "compile", "-file", source, *flags, *output)
                info = Path(folder, "info")
                info.write_bytes(elf_section(Path(folder, "kernel.bin").read_bytes(), ".ze_info"))
                info.replace(kept)
        return kept.read_text()


def read_ze_info(info: str, symbol: str, kernel: str, lanes: int, registers: int) -> Usage:
    def values(key: str, text: str) -> list[int]:
        return [int(value) for value in re.findall(rf"^\s+{key}:\s+(\d+)$", text, re.MULTILINE)]

    # The compiler may add an entry of its own, before or after the kernel's.
    own = info.partition(symbol)[2].partition("- name:")[0]
    if values("simd_size", own) != [lanes] or values("grf_count", own) != [registers]:
        raise AuditError(f"{kernel} did not get its {lanes} lanes and {registers} registers")
    private, spill = sum(values("private_size", info)), sum(values("spill_size", info))
    if not private + spill and "per_thread_memory_buffers" in info:
        raise AuditError(f"{kernel} has scratch memory of a kind that this audit does not know")
    return Usage(kernel, INTEL_TARGET, lanes, private, spill)


def read_intel_image(image: Path, ocloc: Ocloc, forced: bool) -> Usage | None:
    spirv = image.read_bytes()
    if spirv[:4] != struct.pack("<I", SPIRV_MAGIC):
        raise AuditError("the plug-in holds an image that is not SPIR-V")
    names = [op[8:].split(b"\0")[0].decode() for op in spirv_operands(spirv, SPIRV_ENTRY_POINT)]
    match = SYCL_KERNEL.fullmatch(names[0]) if len(names) == 1 else None
    if not match:
        raise AuditError(f"an image should hold one kernel of a module, but has {names}")
    kernel, lanes, registers = f"{match[1]}/{match[2]}", int(match[3]), int(match[4])
    if match[5] == "1" and not (forced and (lanes, registers) == (32, 256)):
        return None  # it is for CPUs, or runs only when forced

    capabilities = {int.from_bytes(op, "little") for op in spirv_operands(spirv, SPIRV_CAPABILITY)}
    if forbidden := [name for number, name in SPIRV_FORBIDDEN.items() if number in capabilities]:
        return Usage(kernel, INTEL_TARGET, lanes, forbidden=" and ".join(forbidden))

    options = "-ze-fp32-correctly-rounded-divide-sqrt"  # those that the SYCL run-time gives
    if registers == 256:
        options += " -ze-opt-large-register-file"
    info = ocloc.describe(image, "-spirv_input", "-options", options)
    return read_ze_info(info, names[0], kernel, lanes, registers)


def read_intel(build: Path, plugin_name: str = SYCL_PLUGIN, forced: bool = False) -> list[Usage]:
    plugin = build / plugin_name
    if not plugin.exists():
        return []
    ocloc = Ocloc(build)
    print(f"intel: ocloc {ocloc.version}")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        extract = find_tool("clang-offload-extract", "sycl", "bin/compiler")
        run(extract, "-q", f"--stem={folder}/image", plugin)
        images = list(Path(folder).iterdir())
        if not images:
            raise AuditError(f"{plugin} holds no kernels")
        usages = pool.map(lambda image: read_intel_image(image, ocloc, forced), images)
        return [usage for usage in usages if usage]


def ask_intel_driver(build: Path, device: int) -> list[Usage]:
    """The same figures from the driver of a real GPU."""
    usages: list[Usage] = []

    def note(module: bytes, name: bytes, lanes: int, private: int, spill: int) -> None:
        kernel = f"{module.decode()}/{name.decode()}"
        usages.append(Usage(kernel, f"device {device}", lanes, private, spill))

    text, size = ctypes.c_char_p, ctypes.c_size_t
    callback = ctypes.CFUNCTYPE(None, text, text, ctypes.c_int, size, size)(note)
    error = ctypes.create_string_buffer(1024)
    plugin = ctypes.CDLL(str((build / SYCL_PLUGIN).resolve()))
    if plugin.fv_sycl_list_scratch(device, callback, error) < 0:
        raise AuditError(error.value.decode(errors="replace"))
    return usages


# Intel again: the source that the OpenCL back end embeds, compiled by ocloc.

# Those that src/device/opencl/program.c gives an Intel GPU.
OPENCL_OPTIONS = (
    "-cl-std=CL1.2 -DHAS_SUBGROUPS -DHAS_INTEL_SHAPES -cl-fp32-correctly-rounded-divide-sqrt -w"
)


def read_opencl_kernel(ocloc: Ocloc, source: Path, name: str) -> Usage:
    shape = re.search(rf"\bS\({name}, (\d+), (\d+)\)", source.read_text())
    lanes, registers = (int(shape[1]), int(shape[2])) if shape else (16, 128)
    info = ocloc.describe(source, "-options", f"{OPENCL_OPTIONS} -DKERNEL={name} -DWANT_{name}=1")
    return read_ze_info(info, f"fv_{name}", f"{source.stem}/{name}", lanes, registers)


def opencl_kernels(source: Path) -> list[str]:
    """The names in a module's KERNELS list."""
    code = re.sub(r"/\*.*?\*/", "", source.read_text(), flags=re.DOTALL)
    names: list[str] = re.findall(r"\bK\((\w+),", code)
    if not names:
        raise AuditError(f"{source} holds no kernels")
    return names


def read_opencl(build: Path, modules: str = "*") -> list[Usage]:
    if "X(opencl)" not in (build / "config.h").read_text():
        return []
    ocloc = Ocloc(build)
    print(f"opencl: ocloc {ocloc.version}")
    sources = build.glob(f"src/device/{modules}.cl")
    kernels = [(source, name) for source in sources for name in opencl_kernels(source)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda kernel: read_opencl_kernel(ocloc, *kernel), kernels))


# AMD: the metadata of the code objects that the library embeds.


def read_amd_object(path: Path) -> Iterator[Usage]:
    """The file is named MODULE.TARGET.hsaco."""
    readelf = shutil.which("llvm-readelf-19") or shutil.which("llvm-readelf")
    if not readelf:
        raise AuditError("llvm-readelf is missing; `tools/setup test` installs it")
    module, target, _ = path.name.split(".")
    kernels = re.split(r"^  - (?=\.)", run(readelf, "--notes", path), flags=re.MULTILINE)[1:]
    if not kernels:
        raise AuditError(f"{path} holds no kernels")
    for text in kernels:
        field = dict(re.findall(r"^    \.(\w+): +(\S+)$", text, re.MULTILINE))
        scratch = int(field["private_segment_fixed_size"])
        # A register may also be spilled to another kind of register, which takes no memory.
        spill = min(scratch, 4 * int(field["vgpr_spill_count"]))
        kernel = f"{module}/{field['name'].removeprefix('fv_')}"
        yield Usage(kernel, target, int(field["wavefront_size"]), scratch - spill, spill)


def read_amd(build: Path) -> list[Usage]:
    listing = build / "src/device/hip/images.h"
    if "X(hip)" not in (build / "config.h").read_text():
        return []
    images = re.findall(r'X\("([^"]+)", \d+, fv_hip_(\w+)_gfx', listing.read_text())
    paths = [listing.with_name(f"{module}.{target}.hsaco") for target, module in images]
    return [usage for path in paths for usage in read_amd_object(path)]


# Each gives nothing if the build lacks that vendor's back end.
READERS: dict[str, Callable[[Path], list[Usage]]] = {
    "intel": read_intel,
    "opencl": read_opencl,
    "amd": read_amd,
}


def read_ratchet(path: Path, vendor: str) -> dict[str, int]:
    allowed = {}
    for line in path.read_text().splitlines():
        words = line.partition("#")[0].split()
        if words and (len(words) != 3 or words[0] not in READERS or not words[2].isdecimal()):
            raise AuditError(f"{path}: expected VENDOR MODULE/KERNEL BYTES, not {line!r}")
        if words and words[0] == vendor:
            allowed[words[1]] = int(words[2])
    return allowed


def fault_of(usage: Usage, allowed: dict[str, int]) -> str:
    if usage.forbidden:
        return f"uses {usage.forbidden}"
    if kind := PROBES.get(usage.kernel):
        return "" if getattr(usage, kind) else f"is a probe, but has no {kind} bytes"
    if usage.private + usage.spill <= allowed.get(usage.kernel, 0):
        return ""
    sizes = {"private memory": usage.private, "spilled registers": usage.spill}
    return "uses " + " and ".join(f"{size} bytes of {kind}" for kind, size in sizes.items() if size)


def slack_in(allowed: dict[str, int], usages: list[Usage]) -> Iterator[str]:
    for kernel, limit in allowed.items():
        needed = max((u.private + u.spill for u in usages if u.kernel == kernel), default=0)
        if not needed:
            yield f"{kernel} uses no scratch memory: remove it from the ratchet list"
        elif needed < limit:
            yield f"{kernel} now needs {needed} bytes, not {limit}: lower it in the ratchet list"


def report(vendor: str, usages: list[Usage], allowed: dict[str, int]) -> list[str]:
    """Prints a table, and returns the faults."""
    faults = []
    print(f"{vendor + ' kernel':44} {'target':9} lanes  private    spill")
    for usage in sorted(usages):
        fault = fault_of(usage, allowed)
        remark = "probe" if usage.kernel in PROBES else "ratchet" if usage.kernel in allowed else ""
        figures = f"{usage.lanes:5} {usage.private:8} {usage.spill:8}"
        row = f"{usage.kernel:44} {usage.target:9} {figures}"
        print(f"{row}  {'FAIL' if fault else remark}".rstrip())
        if fault:
            faults.append(f"{usage.kernel} ({usage.target}, {usage.lanes} lanes) {fault}")
    return faults


def audit(args: argparse.Namespace) -> list[str]:
    if args.device is not None:
        usages = ask_intel_driver(args.build, args.device)
        return report("intel", usages, read_ratchet(args.ratchet, "intel"))

    readers = READERS
    if args.sycl_plugin or args.sycl_forced:
        plugin = args.sycl_plugin or SYCL_PLUGIN
        readers = {"intel": lambda build: read_intel(build, plugin, args.sycl_forced)}
    if args.opencl:
        readers = {"opencl": lambda build: read_opencl(build, args.opencl)}
    if args.amd_object:
        readers = {"amd": lambda build: list(read_amd_object(build / args.amd_object))}
    faults, audited = [], False
    for vendor, reader in readers.items():
        allowed = read_ratchet(args.ratchet, vendor)
        if usages := reader(args.build):
            faults += [*report(vendor, usages, allowed), *slack_in(allowed, usages)]
            audited = True
        else:
            print(f"{vendor}: this build has no kernels for it")
    if not audited:
        raise AuditError(f"there is nothing to audit in {args.build}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--device", type=int, help="ask the driver of this SYCL device instead")
    parser.add_argument("--ratchet", type=Path, default=TOOLS / "audit-ratchet.txt")
    parser.add_argument("--sycl-plugin", help="audit only this plug-in of the build folder")
    parser.add_argument(
        "--sycl-forced",
        action="store_true",
        help="audit only SYCL, with the forms that FOVEA_SYCL_SUBGROUP_SIZE=32 forces",
    )
    parser.add_argument("--opencl", metavar="MODULE", help="audit only this OpenCL module, or '*'")
    parser.add_argument("--amd-object", help="audit only this code object of the build folder")
    try:
        faults = audit(parser.parse_args())
    except (AuditError, OSError) as error:
        print(f"audit: {error}", file=sys.stderr)
        return 2
    sys.stdout.flush()
    for fault in faults:
        print(f"audit: {fault}", file=sys.stderr)
    if not faults:
        print("audit: passed")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
