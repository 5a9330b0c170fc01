"""Write a file's bytes as a C array, aligned as GPU drivers want their code to be."""

import argparse
from pathlib import Path

BYTES_PER_LINE = 32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("symbol")
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--text", action="store_true", help="end with a zero byte")
    args = parser.parse_args()

    data = args.input.read_bytes() + (b"\0" if args.text else b"")
    lines = [f"_Alignas(64) const unsigned char {args.symbol}[] = {{"]
    for start in range(0, len(data), BYTES_PER_LINE):
        lines.append("".join(f"{byte}," for byte in data[start : start + BYTES_PER_LINE]))
    lines.append("};\n")
    args.output.write_text("\n".join(lines))


if __name__ == "__main__":
    main()
