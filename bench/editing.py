"""Times the commands that look into and edit containers, and their C calls, beside DXC's programs."""
import subprocess
import tempfile
from pathlib import Path
from typing import Optional

from programs import generate
from timing import BUILD, DXC, DXILKIT, Command, duration, output_of, print_table, race

ROOT = 'CBV(b0), SRV(t0), UAV(u0), DescriptorTable(SRV(t1, numDescriptors = 8)), StaticSampler(s0)'


def make_shader(instructions: int, folder: Path) -> Path:
    shader = folder / f"{instructions}.dxil"
    subprocess.run([DXILKIT, "compile", "-", "-o", shader], input=generate(instructions), text=True, check=True)
    subprocess.run([DXILKIT, "part", "add", "--in-place", shader, "RTS0", folder / "root.bin"], check=True)
    return shader


def row(name: str, size: int, ours: Command, peer: Optional[Command], call: str) -> list[str]:
    costs = race([DXILKIT, *ours], *([[DXC / "bin" / peer[0], *peer[1:]]] if DXC and peer else []), rounds=20)
    comparison = [duration(costs[1].seconds), f"{costs[1].seconds / costs[0].seconds:.1f}"] if costs[1:] else ["", ""]
    return [name, f"{size / 1e3:.1f} KB", call, duration(costs[0].seconds), *comparison]


def shader_rows(shader: Path, out: Path) -> list[list[str]]:
    calls = dict(line.split(":") for line in output_of([BUILD / "bench/bench_editing", shader]).splitlines())
    jobs: list[tuple[str, Command, Optional[Command]]] = [
        ("info", [shader], None),
        ("part list", [shader], ["dxa", "-listparts", shader]),
        ("part extract", [shader, "DXIL", "-o", out], ["dxa", "-extractpart", "DXIL", shader, "-o", out]),
        ("strip", ["--root-signature", shader, "-o", out],
         ["dxc", "-dumpbin", shader, "-Qstrip_rootsignature", "-Fo", out]),
        ("rebind", [shader, "u0=u5", "--no-validate", "-o", out], None),
        ("rootsig print", [shader], ["dxa", "-dumprs", shader])]
    return [row(name, shader.stat().st_size, [*name.split(), *words], peer, duration(float(calls[name])))
            for name, words, peer in jobs]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, out = folder / "root.hlsl", folder / "out"
        source.write_text(f'#define ROOT "{ROOT}"\n')
        compile_root: Command = ["rootsig", "compile", source, "--macro", "ROOT"]
        subprocess.run([DXILKIT, *compile_root, "--part", "-o", folder / "root.bin"], check=True)
        rows = [line for size in (200, 40000) for line in shader_rows(make_shader(size, folder), out)]
        rows.append(row("rootsig compile", source.stat().st_size, [*compile_root, "-o", out],
                        ["dxc", "-T", "rootsig_1_1", "-E", "ROOT", source, "-Fo", out], ""))
        for kernel in sorted((Path(__file__).parent / "kernels").glob("*.hlsl"))[:1]:
            rows.append(row("compile (HLSL)", kernel.stat().st_size, ["compile", kernel, "-T", "cs_6_6", "-o", out],
                            ["dxc", kernel, "-T", "cs_6_6", "-Fo", out], ""))
    print_table("Other commands", ["Command", "Input", "C call", "Process", "DXC's process", "Times as fast"], rows)


if __name__ == "__main__":
    main()
