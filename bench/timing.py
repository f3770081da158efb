"""What the bench scripts share: their settings, timing whole processes, and printing tables.

Settings come from the environment: BUILD (the build folder), CORPUS (a folder with corpus/ and kernels/), DXC
(a folder with DXC's bin/ and lib/) and SHADERS (a folder of production containers). All but BUILD may be empty.
"""
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

Command = Sequence[Union[str, Path]]


def setting(name: str) -> Optional[Path]:
    return Path(os.environ[name]).resolve() if os.environ.get(name) else None


BUILD = setting("BUILD") or Path("build").resolve()
CORPUS = setting("CORPUS")
DXC = setting("DXC")
DXILKIT = BUILD / "dxilkit"


def production_shaders() -> list[Path]:
    """The containers in SHADERS, or else the corpus's that DXC accepts, from the smallest to the largest."""
    folder = setting("SHADERS")
    if folder:
        paths = list(folder.glob("*.dxil"))
    elif CORPUS:
        rows = [line.split("\t") for line in (CORPUS / "corpus/index.tsv").read_text().splitlines()]
        verdict = rows[0].index("dxc_verdict")
        paths = [CORPUS / "corpus" / row[0] for row in rows[1:]
                 if row[0].startswith("dxil/") and row[verdict] == "accept"]
    else:
        paths = []
    return sorted(paths, key=lambda path: (path.stat().st_size, path))


@dataclass
class Cost:
    seconds: float
    megabytes: float


def peak_megabytes(command: Command) -> float:
    """GNU time starts the command, because a child of Python would start with Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", report.name, *command], check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return int(report.read()) * 1024 / 1e6


def race(*commands: Command, rounds: int = 7) -> list[Cost]:
    """The best wall time and the peak memory of each command. They take turns, so noise hits them alike."""
    costs = [Cost(float("inf"), peak_megabytes(command)) for command in commands]
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    for _ in range(rounds):
        for command, cost in zip(commands, costs):
            words = [str(word) for word in command]
            start = time.perf_counter()
            os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=silence), 0)
            cost.seconds = min(cost.seconds, time.perf_counter() - start)
    return costs


def output_of(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 5e-4 else f"{seconds * 1e3:.2f} ms"


def print_table(title: str, heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints Markdown, as docs/performance.md holds it."""
    print(f"\n### {title}\n")
    for row in (heads, ["---"] * len(heads), *rows):
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
