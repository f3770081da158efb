"""Times the executor on three kernels beside the same algorithms in plain scalar C, on one core."""
import subprocess
import tempfile
from pathlib import Path

from timing import BUILD, DXILKIT, Command, duration, output_of, peak_megabytes, print_table


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for source in sorted((Path(__file__).parent / "kernels").glob("*.hlsl")):
            container = Path(folder, "kernel.dxil")
            subprocess.run([DXILKIT, "compile", source, "-T", "cs_6_6", "-o", container], check=True)
            command: Command = [BUILD / "bench/bench_run", source.stem, container]
            ours, plain, size = (float(word) for word in output_of(command).split())
            rows.append([source.stem, duration(ours), duration(plain), f"{ours / plain:.1f}",
                         f"{peak_megabytes(command) - size / 1e6:.1f} MB"])
    print_table("Running compute shaders",
                ["Kernel", "dxilkit", "Scalar C at -O2", "Times as long", "Memory beyond the buffers"], rows)


if __name__ == "__main__":
    main()
