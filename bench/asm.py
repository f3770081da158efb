"""Times assembling beside DXC's assembler, which does not validate: in memory, and as whole processes."""
import subprocess
import tempfile
from pathlib import Path

from programs import generate
from timing import BUILD, DXC, DXILKIT, Command, duration, output_of, print_table, production_shaders, race


def listing_of(container: Path, folder: Path) -> Path:
    listing = folder / (container.stem + ".ll")
    subprocess.run([DXILKIT, "dis", container, "-o", listing], check=True)
    return listing


def large_container(folder: Path) -> Path:
    (folder / "source.ll").write_text(generate(40000))
    subprocess.run([DXILKIT, "compile", folder / "source.ll", "-o", folder / "large.dxil"], check=True)
    return folder / "large.dxil"


def in_memory(title: str, listings: list[Path]) -> list[str]:
    library = str(DXC / "lib/libdxcompiler.so") if DXC else ""
    times = [float(word) for word in output_of([BUILD / "bench/bench_asm", library, *listings]).split()]
    size = sum(listing.stat().st_size for listing in listings)
    ratios = [f"{times[2] / ours:.1f}" for ours in times[:2]] if DXC else []
    return [title, *(f"{size / seconds / 1e6:.0f} MB/s" for seconds in times), *ratios]


def as_processes(container: Path, listing: Path) -> None:
    command: Command = [DXILKIT, "asm", listing, "-o", listing.with_suffix(".out")]
    ways: dict[str, Command] = {"asm --no-validate": [*command, "--no-validate"], "asm": command,
                                "asm --like": [*command, "--like", container]}
    if DXC:
        ways["dxa"] = [DXC / "bin/dxa", listing, "-o", listing.with_suffix(".out")]
    costs = race(*ways.values())
    print_table(f"asm as a process, for a container of {container.stat().st_size / 1e3:.0f} KB",
                ["Command", "Time", "Memory", "Times as fast as dxa"],
                [[name, duration(cost.seconds), f"{cost.megabytes:.0f} MB",
                  f"{costs[-1].seconds / cost.seconds:.1f}" if DXC else ""]
                 for name, cost in zip(ways, costs)])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large = large_container(folder)
        listing = listing_of(large, folder)
        shaders = [listing_of(shader, folder) for shader in production_shaders()]
        rows = [in_memory(f"{len(shaders)} production shaders", shaders)] if shaders else []
        peer = ["DXC", "Unsigned, times DXC", "Signed, times DXC"] if DXC else []
        print_table("asm in memory, in text per second", ["Input", "Unsigned", "Validated and signed", *peer],
                    [*rows, in_memory("one large shader", [listing])])
        as_processes(large, listing)


if __name__ == "__main__":
    main()
