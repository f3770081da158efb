"""Times to-yaml and from-yaml as whole processes beside LLVM 22's obj2yaml and yaml2obj."""
import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from timing import DXILKIT, duration, output_of, print_table, race

SMALL = Path(__file__).parent.parent / "tests/fixtures/model/pixel.dxil"

# A title, bytes of bitcode, added resources, and rounds.
CASES = [("a 6 KB shader", 0, 0, 50), ("300 KB of bitcode", 300_000, 0, 7),
         ("3 MB of bitcode", 3_000_000, 0, 2), ("10,000 resources", 0, 10_000, 5)]


def build(path: Path, bitcode_size: int, resources: int) -> None:
    """The small shader with other bitcode, which neither tool looks into, and more resources."""
    text = output_of([DXILKIT, "to-yaml", SMALL])
    text = re.sub(r"(?m)^ *(Size|DXILSize|FileSize|PartOffsets): .*\n", "", text)
    if bitcode_size:
        digits = random.Random(1).randbytes(bitcode_size).hex()
        text = re.sub(r"DXIL: \|\n( +[0-9A-F]+\n)+", f"DXIL: '{digits}'\n", text)
    added = "".join(f"    - {{Type: SRVRaw, Space: 9, LowerBound: {index}}}\n" for index in range(resources))
    text = text.replace("    Resources:\n", "    Resources:\n" + added)
    subprocess.run([DXILKIT, "from-yaml", "-", "-o", path], input=text, text=True, check=True)


def compare(title: str, container: Path, rounds: int) -> list[list[str]]:
    ours, theirs = container.with_name("ours.yaml"), container.with_name("theirs.yaml")
    ours.write_text(output_of([DXILKIT, "to-yaml", container]))
    theirs.write_text(output_of(["obj2yaml-22", container]))
    jobs = [("`to-yaml`", ["to-yaml"], container, ours),
            ("`from-yaml`", ["from-yaml"], ours, ours),
            ("`to-yaml --llvm`", ["to-yaml", "--llvm"], container, theirs),
            ("`from-yaml` of LLVM's YAML", ["from-yaml"], theirs, theirs)]
    rows = []
    for name, words, source, text in jobs:
        peer = ["obj2yaml-22", str(container)] if source == container else ["yaml2obj-22", str(theirs)]
        own, other = race([DXILKIT, *words, source], peer, rounds=rounds)
        rows.append([title, name, duration(own.seconds), duration(other.seconds),
                     f"{other.seconds / own.seconds:.1f}x", f"{own.megabytes:.1f} MB",
                     f"{text.stat().st_size / 1e6:.2f} MB"])
    return rows


def main() -> None:
    if not shutil.which("obj2yaml-22"):
        print("YAML: skipped, since LLVM 22's obj2yaml is not installed")
        return
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for title, bitcode_size, resources, rounds in CASES:
            container = Path(folder, "container.dxil")
            build(container, bitcode_size, resources)
            rows += compare(title, container, rounds)
    heads = ["Container", "Command", "dxilkit", "LLVM 22", "Speed", "Peak memory", "YAML"]
    print_table("YAML, whole processes", heads, rows)


if __name__ == "__main__":
    main()
