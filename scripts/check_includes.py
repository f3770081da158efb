"""Checks that each folder includes only the folders that docs/architecture.md allows it."""
import re
import sys
from pathlib import Path


def allowed_folders() -> dict[str, set[str]]:
    """Reads the rows "| `folder` | what it holds | folder, folder |" of the table in the docs."""
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", Path("docs/architecture.md").read_text(), re.M)
    return {folder: {folder, "base", "dxilkit", *re.findall(r"\w+", others)} for folder, others in rows}


def main() -> int:
    allowed = allowed_folders()
    core = {path.name for path in Path("src").iterdir()}
    faults = 0
    for top in ("src", "include", "cli", "compat", "examples"):
        for path in sorted(path for path in Path(top).rglob("*") if path.suffix in (".c", ".h", ".def")):
            permitted = allowed.get(path.parts[1], set()) if top == "src" else set()
            for included in re.findall(r'^#include "(?:\.\./|src/)*(\w+)/', path.read_text(), re.M):
                if included in core and included not in permitted:
                    print(f"{path}: may not include {included}/", file=sys.stderr)
                    faults += 1
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
