"""Metal's shaders through a shim, and its messages against Apple's metal-cpp headers."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from device import mocks

SHIM = [
    *["-x", "clcpp", "-cl-std=clc++2021", "--target=spir64", "-cl-no-stdinc", "-nostdinc"],
    *["-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64", f"-I{mocks.ROOT}/tests/device/shim"],
    *["-fsyntax-only", "-Werror", "-Wno-unknown-attributes", "-Xclang", "-ast-dump"],
]
# What OpenCL allows and Metal does not, as clang's syntax tree shows it.
FORBIDDEN = {
    "a pointer without an address space": (
        r"-(?:(?:Parm)?VarDecl|FieldDecl|TypedefDecl|FunctionDecl|CStyleCastExpr) "
        r"[^'\n]*'[^'\n]*__generic[^'&\n]*\*.*"
    ),
    "a global variable": r"^.-VarDecl .*",
    "a static variable": r"-VarDecl .*' static\b.*",
    "goto": r"-GotoStmt .*",
    "long long": r"-(?:(?:Parm)?VarDecl|FieldDecl|CStyleCastExpr) .*long long.*",
}
MODULES = re.findall(
    r"X\((\w+)\)", re.search(r"FV_MODULES\(X\) (.*)", (mocks.BUILDS[0] / "config.h").read_text())[1]
)


def shader_of(build, module):
    mocks.need_backend(build, "metal")
    return (build / f"src/device/{module}.metal").read_text()


def faults_in(shader, folder):
    """Empty if there are none. The folder is bare, so the shader must be complete."""
    clang = shutil.which("clang-19") or pytest.skip("the shim needs clang-19")
    result = subprocess.run(
        [clang, *SHIM, "-"], input=shader, cwd=folder, capture_output=True, text=True
    )
    if result.returncode:
        return result.stderr
    assert "OpenCLKernelAttr" in result.stdout
    return "\n".join(
        f"{fault}: {line}"
        for fault, pattern in FORBIDDEN.items()
        for line in re.findall(pattern, result.stdout, re.MULTILINE)
    )


@pytest.mark.parametrize("module", MODULES)
def test_shader_passes_the_shim(build_dir, tmp_path, module):
    faults = faults_in(shader_of(build_dir, module), tmp_path)
    assert not faults, faults


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("double d = *plane;", "double"),
        ("*plane = (uint32_t)(*plane * 0.1);", "double precision"),
        ("GLOBAL uint32_t *p = tile;", "address space|cannot initialize"),
        ("atomic_add_global(tile, 1u);", "no matching function"),
        ("uint32_t *p = plane;", "without an address space"),
        ("uint32_t x = 0, *p = &x;", "without an address space"),
        ("*plane = *(const uint16_t *)tile;", "without an address space"),
        ("int half = 1;", "half"),
        ("int thread = 1;", "error"),
        ("int vertex = 1;", "poisoned"),
        ("long long wide = *plane;", "long long"),
        ("} const int table[2] = {1, 2}; DEVICE void rest() {", "a global variable"),
        ("static const int table[2] = {1, 2};", "a static variable"),
        ("goto end; end:;", "goto"),
        ("metal::simd_sum((uint64_t)*plane);", "deleted"),
    ],
)
def test_shim_catches_a_planted_fault(build_dir, tmp_path, statement, complaint):
    function = (
        f"DEVICE void planted(GLOBAL uint32_t *plane, LOCAL uint32_t *tile) {{ {statement} }}"
    )
    assert re.search(complaint, faults_in(shader_of(build_dir, "device") + function, tmp_path))


API = (mocks.ROOT / "src/device/metal/api.h").read_text().replace("\\\n", "")
MESSAGES = [
    (owner, selector, [" ".join(word.split()) for word in types.split(",")])
    for owner, selector, types in re.findall(r'\bM\(\w+, (\w+), "([\w:]+)",\s+([^)]*)\)', API)
]
CONSTANTS = re.findall(r"^    ([A-Z0-9_]+) = (\d+),", API, re.MULTILINE)
OUR_TYPES = {
    "UInteger": "size_t",
    "Integer": "ptrdiff_t",
    "Size": "MetalSize",
    "Range": "MetalRange",
    "Error**": "Id *",
    "void*": "void *",
    "char*": "char *",
}


@pytest.fixture(scope="module")
def apple():
    """The text of the headers, without namespaces and `const`."""
    folder = os.environ.get("FOVEA_METAL_CPP") or pytest.skip(
        "FOVEA_METAL_CPP does not name a copy of Apple's metal-cpp"
    )
    paths = [path for part in ("Foundation", "Metal") for path in Path(folder, part).glob("*.hpp")]
    assert paths
    return re.sub(r"\b(MTL::|NS::|const |class )", "", "".join(path.read_text() for path in paths))


def our_type(name, apple):
    if base := re.search(rf"_(?:ENUM|OPTIONS)\((\w+), {re.escape(name)}\)", apple):
        name = base[1]
    return OUR_TYPES.get(name, "Id" if name.endswith("*") else name)


def test_the_tables_were_read():
    assert len(MESSAGES) == API.count("    M(") > 30
    assert len(CONSTANTS) > 5


@pytest.mark.parametrize(("owner", "selector", "types"), MESSAGES, ids=[m[1] for m in MESSAGES])
def test_message_is_apples(apple, owner, selector, types):
    key = re.search(rf'_DEF_SEL\((\w+),\s*"{selector}"\)', apple)[1]
    methods = re.findall(
        rf"_INLINE (\S+) {owner}(?:<[^>]*>)?::\w+\((.*)\).*\n{{\n.*_PRIVATE_SEL\({key}\)(.*)\);",
        apple,
    )
    signatures = []
    for result, parameters, arguments in methods:
        declared = {p.split()[-1]: p.split()[0] for p in parameters.split(",") if p}
        sent = [declared[name.strip()] for name in arguments.split(",")[1:]]
        signatures.append([our_type(name, apple) for name in (result, *sent)])
    assert [name.removeprefix("const ") for name in types] in signatures
    assert selector.count(":") == len(types) - 1


@pytest.mark.parametrize(("name", "value"), CONSTANTS)
def test_constant_is_apples(apple, name, value):
    assert re.search(rf"\b{name.replace('_', '_?')} = {value},", apple, re.IGNORECASE)


def test_structs_and_functions_are_apples(apple):
    assert re.search(r"UInteger width;\s+UInteger height;\s+UInteger depth;\s+}", apple)
    assert "size_t width, height, depth;" in API
    assert re.search(r"UInteger location;\s+UInteger length;\s+}", apple)
    assert "size_t location, length;" in API
    assert re.search(r'extern "C" Array\*\s+MTLCopyAllDevices\(\);', apple)
    assert re.search(r"_DEF_CLS\(MTLCompileOptions\)", apple)
