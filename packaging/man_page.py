#!/usr/bin/env python3
"""man_page.py HELP.c VERSION BACKEND...: print the manual page, made from the text of --help.

It reads the source and not the program's output, so that it also works in a cross build.
"""

import json
import re
import sys
from pathlib import Path

ENDING = """.SH ENVIRONMENT
.TP
.B FOVEA_MODEL_PATH
Folders, separated by colons, in which to look for VERSION.json.
.SH EXAMPLES
.nf
fovea \\-r source.mov \\-d encode.mkv
fovea \\-r source.mov \\-d encode.mkv \\-\\-fail\\-under vmaf=93 \\-o log.json \\-o report.html
.fi
.SH SEE ALSO
The manual, in share/doc/fovea."""


def escape(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def help_lines(source: str) -> list[str]:
    literals = re.findall(r'^\s*(".*");?$', source, re.MULTILINE)
    return "".join(json.loads(literal) for literal in literals).splitlines()


def main() -> None:
    usage, summary, *body = help_lines(Path(sys.argv[1]).read_text())
    print(f'.TH FOVEA 1 "" "Fovea {sys.argv[2]}"')
    print(".SH NAME\nfovea \\- score video quality")
    print(f".SH SYNOPSIS\n{escape(usage.removeprefix('Usage: '))}")
    print(f".SH DESCRIPTION\n{escape(summary)}\n.SH OPTIONS")
    for line in filter(None, body):
        if flag := re.fullmatch(r" {2,6}(-.*?)(?: {2,}(.*))?", line):
            print(f".TP\n\\fB{escape(flag[1])}\\fR\n{escape(flag[2] or '')}")
            if flag[1].startswith("--BACKEND_device"):
                for name in sys.argv[3:]:
                    print(".br\n" + escape(f"--no_{name}, --{name}_device"))
        elif line.startswith(" "):
            print(escape(line.strip()))
        else:
            print(f".PP\n{escape(line)}")
    print(ENDING)


if __name__ == "__main__":
    main()
