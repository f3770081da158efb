"""Compares to-yaml and from-yaml with LLVM 22's obj2yaml and yaml2obj.

Usage: yaml_against_llvm.py DXILKIT CONTAINER...
"""
import collections
import subprocess
import sys


def run(command: list[str], data: bytes) -> bytes | None:
    result = subprocess.run(command, input=data, capture_output=True)
    return result.stdout if result.returncode == 0 else None


def is_whole(container: bytes) -> bool:
    """yaml2obj writes on past a part's size when its layout needs more room."""
    return len(container) == int.from_bytes(container[24:28], "little")


def compare_reading(program: str, original: bytes) -> str:
    text = run(["obj2yaml-22", "-"], original)
    if text is None:
        return "obj2yaml fails"
    theirs = run(["yaml2obj-22", "-"], text)
    ours = run([program, "from-yaml", "-"], text)
    if theirs is None or not is_whole(theirs):
        return "yaml2obj fails or overflows; from-yaml " + ("refuses" if ours is None else "works")
    return "same bytes" if ours == theirs else "DIFFERENT"


def compare_writing(program: str, original: bytes) -> str:
    result = subprocess.run([program, "to-yaml", "--llvm", "-"], input=original, capture_output=True)
    if result.returncode:
        return "REFUSED by to-yaml"
    theirs = run(["yaml2obj-22", "-"], result.stdout)
    if theirs is None or not is_whole(theirs):
        return "REFUSED by yaml2obj"
    if theirs != run([program, "from-yaml", "-"], result.stdout):
        return "DIFFERENT"
    if (theirs == original) == bool(result.stderr):
        return "WRONG about what is lost"
    return "same bytes, " + ("losses named" if result.stderr else "lossless")


def main() -> int:
    program, *paths = sys.argv[1:]
    outcomes = collections.defaultdict(list)
    for path in paths:
        with open(path, "rb") as file:
            original = file.read()
        outcomes["from obj2yaml: " + compare_reading(program, original)].append(path)
        outcomes["to yaml2obj: " + compare_writing(program, original)].append(path)
    for outcome, where in sorted(outcomes.items()):
        print(f"{len(where):6} {outcome}, such as {where[0]}")
    return any(word in outcome for outcome in outcomes for word in ("DIFFERENT", "REFUSED", "WRONG"))


if __name__ == "__main__":
    sys.exit(main())
