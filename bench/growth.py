"""Shows how each command's time and memory grow when one dimension of its input grows tenfold."""
import tempfile
from pathlib import Path

from shapes import SHAPES
from timing import DXILKIT, print_table, race

USUAL = 5000
PIPELINE = """Buffers: [{{Name: B, Format: UInt32, FillSize: 4, ArraySize: {}}}]
DescriptorSets: [{{Resources: [{{Name: B, Kind: RWStructuredBuffer, DirectXBinding: {{Register: 0, Space: 0}}}}]}}]
"""


def commands_for(text: str, count: int, folder: Path) -> dict[str, list[str | Path]]:
    """Each command makes what the later ones read."""
    source, container, listing, yaml, pipeline, out = (folder / f"{name}{count}" for name in "abcdef")
    source.write_text(text)
    pipeline.write_text(PIPELINE.format(count + 1 if "%r0.handle" in text else 1))
    commands: dict[str, list[str | Path]] = {
        "compile": ["-g", source, "-o", container], "validate": [container], "dis": [container, "-o", listing],
        "asm": [listing, "--like", container, "-o", out], "reflect": [container],
        "to-yaml": [container, "-o", yaml], "from-yaml": [yaml, "-o", out]}
    if "-library" not in text:
        commands["run"] = [pipeline, container]
    return {name: [DXILKIT, name, *words] for name, words in commands.items()}


def main() -> None:
    rows = []
    names: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        for title, shape in SHAPES.items():
            usual, large = (commands_for(shape(count), count, Path(folder)) for count in (USUAL, 10 * USUAL))
            names = names or list(usual)
            cells = {}
            for name in usual:
                # The two sizes take turns, so that a busy machine slows them alike.
                before, after = race(usual[name], large[name], rounds=5)
                cells[name] = f"{after.seconds / before.seconds:.1f}, {after.megabytes / before.megabytes:.1f}"
            rows.append([title, *(cells.get(name, "") for name in names)])
    print_table(f"Growth of time and of memory from {USUAL:,} to {10 * USUAL:,}", ["Of", *names], rows)


if __name__ == "__main__":
    main()
