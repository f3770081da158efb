"""Times `dxilkit compile`, validation and signing included, beside LLVM 22's tools, which only read and write."""
import re
import subprocess
import tempfile
from pathlib import Path

from programs import generate
from timing import DXILKIT, duration, print_table, race


def as_text(source: Path) -> tuple[Path, str]:
    return source, "llvm-as-22"


def as_bitcode(source: Path) -> tuple[Path, str]:
    subprocess.run(["llvm-as-22", source, "-o", source.with_suffix(".bc")], check=True)
    return source.with_suffix(".bc"), "opt-22"


def unoptimized(source: Path) -> tuple[Path, str]:
    """Puts every value that outlives its block into an alloca, as clang does at -O0."""
    target = source.with_suffix(".O0.ll")
    subprocess.run(["opt-22", "-passes=reg2mem", "-S", source, "-o", target], check=True)
    return target, "llvm-as-22"


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for form, prepare in (("text", as_text), ("bitcode", as_bitcode), ("text, -O0", unoptimized)):
            previous = 0.0
            for size in (2000, 20000, 200000):
                text = generate(size)
                (folder / "in.ll").write_text(text)
                source, peer = prepare(folder / "in.ll")
                ours, theirs = race([DXILKIT, "compile", source, "-o", folder / "out"],
                                    [peer, source, "-o", folder / "out.bc"], rounds=5)
                growth = f"{ours.seconds / previous:.1f}" if previous else ""
                previous = ours.seconds
                rows.append([form, len(re.findall("^  ", text, re.M)), f"{source.stat().st_size / 1e6:.1f} MB",
                             duration(ours.seconds), f"{ours.megabytes:.0f} MB", growth,
                             f"{peer} {duration(theirs.seconds)}", f"{ours.seconds / theirs.seconds:.2f}"])
    print_table("compile", ["Input", "Instructions at -O2", "Size", "Time", "Memory", "Growth", "Peer",
                            "Share of the peer's time"], rows)


if __name__ == "__main__":
    main()
