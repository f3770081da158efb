#!/usr/bin/env python3
"""Compare `dxilkit dis` with `dxc -dumpbin`, byte for byte.

Usage: listings.py DXILKIT DXC_FOLDER CONTAINER...
A file NAME.lst beside NAME.dxil is taken as DXC's listing, which saves running it.
"""
import difflib
import subprocess
import sys
from pathlib import Path


def main(program: str, dxc: str, *containers: str) -> int:
    different = 0
    for container in containers:
        saved = Path(container).with_suffix(".lst")
        command = [f"{dxc}/bin/dxc", "-dumpbin", container]
        theirs = saved.read_bytes() if saved.exists() else subprocess.run(command, capture_output=True).stdout
        ours = subprocess.run([program, "dis", container], capture_output=True)
        if ours.stdout != theirs:
            different += 1
            sides = [text.decode("latin-1").splitlines() for text in (theirs, ours.stdout)]
            changes = list(difflib.unified_diff(sides[0], sides[1], n=0, lineterm=""))[3:9]
            print(container, *([ours.stderr.decode()] if ours.returncode else changes), sep="\n  ")
    print(f"{len(containers) - different} of {len(containers)} listings are equal")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
