"""Shows how each command's time and memory grow when one dimension of its input grows tenfold."""
import tempfile
from pathlib import Path

from shapes import SHAPES
from timing import DXILKIT, Cost, print_table, race

USUAL = 5000
PIPELINE = """Buffers: [{{Name: B, Format: UInt32, FillSize: 4, ArraySize: {}}}]
DescriptorSets: [{{Resources: [{{Name: B, Kind: RWStructuredBuffer, DirectXBinding: {{Register: 0, Space: 0}}}}]}}]
"""


def costs(text: str, count: int, folder: Path) -> dict[str, Cost]:
    """Each command makes what the later ones read."""
    source, container, listing, yaml, pipeline, out = (folder / name for name in "abcdef")
    source.write_text(text)
    pipeline.write_text(PIPELINE.format(count + 1 if "%r0.handle" in text else 1))
    commands: dict[str, list[str | Path]] = {
        "compile": ["-g", source, "-o", container], "validate": [container], "dis": [container, "-o", listing],
        "asm": [listing, "--like", container, "-o", out], "reflect": [container],
        "to-yaml": [container, "-o", yaml], "from-yaml": [yaml, "-o", out]}
    if "-library" not in text:
        commands["run"] = [pipeline, container]
    return {name: race([DXILKIT, name, *words], rounds=5)[0] for name, words in commands.items()}


def main() -> None:
    rows = []
    names: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        for title, shape in SHAPES.items():
            usual, large = (costs(shape(count), count, Path(folder)) for count in (USUAL, 10 * USUAL))
            names = names or list(usual)
            rows.append([title, *(f"{large[name].seconds / usual[name].seconds:.1f}, "
                                  f"{large[name].megabytes / usual[name].megabytes:.1f}" if name in usual else ""
                                  for name in names)])
    print_table(f"Growth of time and of memory from {USUAL:,} to {10 * USUAL:,}", ["Of", *names], rows)


if __name__ == "__main__":
    main()
