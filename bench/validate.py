"""Validating and signing beside DXC: through IDxcValidator on one core and two, and as a process."""
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Sequence

from timing import BUILD, DXC, DXILKIT, duration, output_of, print_table, production_shaders, race

LIBRARY = BUILD / "compat/libdxil.so"
# The smallest and the largest are each this many files, so that the processor cannot learn one by heart.
EXTREMES = 10


def pass_seconds(threads: int, libraries: Sequence[Path], shaders: Sequence[Path]) -> list[float]:
    command = [BUILD / "bench/bench_validate", str(threads), ",".join(map(str, libraries))]
    return [float(line) for line in output_of([*map(str, command), *shaders]).split()]


def in_memory(shaders: list[Path]) -> None:
    libraries = [LIBRARY, DXC / "lib/libdxil.so"] if DXC else [LIBRARY]
    rows = []
    for name, chosen in ((f"all {len(shaders)}", shaders), (f"smallest {EXTREMES}", shaders[:EXTREMES]),
                         (f"largest {EXTREMES}", shaders[-EXTREMES:]), ("smallest", shaders[:1]),
                         ("largest", shaders[-1:])):
        size = sum(path.stat().st_size for path in chosen)
        times = pass_seconds(1, libraries, chosen)
        cells = [f"{duration(seconds / len(chosen))}, {size / seconds / 1e6:.0f} MB/s" for seconds in times]
        comparison = [f"{times[1] / times[0]:.1f}x"] if DXC else ["", ""]
        rows.append([name, f"{size / len(chosen) / 1e3:.1f} KB", *cells, *comparison])
    print_table("Validating and signing through IDxcValidator, one core",
                ["Shaders", "Mean size", "dxilkit", "DXC", "Ratio"], rows)


def scaling(shaders: list[Path]) -> None:
    size = sum(path.stat().st_size for path in shaders)
    one, two = (pass_seconds(threads, [LIBRARY], shaders)[0] for threads in (1, 2))
    print_table("Validating and signing on two cores", ["One thread", "Two threads", "Ratio"],
                [[f"{size / one / 1e6:.0f} MB/s", f"{size / two / 1e6:.0f} MB/s", f"{one / two:.2f}x"]])


def as_process(shader: Path, scratch: Path) -> None:
    output = scratch / "signed.dxil"
    commands: dict[str, list[Path | str]] = {"dxilkit sign": [DXILKIT, "sign", shader, "-o", output],
                                             "dxv stand-in": [BUILD / "compat/dxv", shader, "-o", output]}
    if DXC:
        commands["DXC's dxv"] = [DXC / "bin/dxv", shader, "-o", output]
    costs = race(*commands.values(), rounds=50)
    print_table(f"Signing a {shader.stat().st_size / 1e3:.1f} KB shader as a process",
                ["Program", "Time", "Peak memory", "DXC's time over it"],
                [[name, duration(cost.seconds), f"{cost.megabytes:.1f} MB",
                  f"{costs[-1].seconds / cost.seconds:.1f}x" if DXC else ""]
                 for name, cost in zip(commands, costs)])


def library_size(scratch: Path) -> None:
    stripped = Path(shutil.copy(LIBRARY, scratch))
    subprocess.run(["strip", stripped], check=True)
    print_table("The size of libdxil.so", ["Stripped"], [[f"{stripped.stat().st_size / 1e3:.0f} KB"]])


def main() -> None:
    shaders = production_shaders()
    with tempfile.TemporaryDirectory() as scratch:
        if shaders:
            in_memory(shaders)
            scaling(shaders)
            as_process(shaders[len(shaders) // 4], Path(scratch))
        library_size(Path(scratch))


if __name__ == "__main__":
    main()
