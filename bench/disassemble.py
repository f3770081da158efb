"""Times disassembly and reflection beside DXC: in memory, and as whole processes."""
import subprocess
import tempfile
from pathlib import Path

from programs import generate
from timing import (BUILD, DXC, DXILKIT, Command, duration, output_of, print_table, production_shaders,
                    race)

LARGE_INSTRUCTIONS = 40000


def in_memory(job: str, title: str, containers: list[Path]) -> list[str]:
    library = str(DXC / "lib/libdxcompiler.so") if DXC else ""
    command: Command = [BUILD / "bench/bench_disassemble", job, library, *containers]
    times = [float(word) for word in output_of(command).split()]
    size = sum(container.stat().st_size for container in containers)
    speeds = [f"{size / seconds / 1e6:.1f} MB/s" for seconds in times]
    return [job, title, *speeds, *([f"{times[1] / times[0]:.1f}"] if DXC else [])]


def as_processes(job: str, container: Path) -> list[str]:
    commands: list[Command] = [[DXILKIT, job, container]]
    if DXC:
        tool, option = ("dxc", "-dumpbin") if job == "dis" else ("dxa", "-dumpreflection")
        commands.append([DXC / "bin" / tool, option, container])
    costs = race(*commands)
    return [job, f"{container.stat().st_size / 1e3:.0f} KB",
            *(f"{duration(cost.seconds)}, {cost.megabytes:.0f} MB" for cost in costs),
            *([f"{costs[1].seconds / costs[0].seconds:.1f}"] if DXC else [])]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        source, large = Path(name) / "large.ll", Path(name) / "large.dxil"
        source.write_text(generate(LARGE_INSTRUCTIONS))
        subprocess.run([DXILKIT, "compile", source, "-o", large], check=True)
        shaders = production_shaders()
        heads = ["Job", "Input", "dxilkit", *(["DXC", "Times as fast"] if DXC else [])]
        rows = [in_memory(job, f"{len(shaders)} production shaders", shaders)
                for job in ("dis", "reflect") if shaders]
        print_table("dis and reflect in memory, in container per second", heads,
                    [*rows, in_memory("dis", "one large shader", [large])])
        containers = [*shaders[len(shaders) // 2:][:1], large]
        print_table("dis and reflect as processes", heads,
                    [as_processes(job, container) for job in ("dis", "reflect") for container in containers])


if __name__ == "__main__":
    main()
