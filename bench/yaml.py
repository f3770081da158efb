"""Times to-yaml and from-yaml as whole processes beside LLVM 22's obj2yaml and yaml2obj."""
import os
import pathlib
import random
import re
import shutil
import subprocess
import tempfile

PROGRAM = str(pathlib.Path(os.environ["BUILD"], "dxilkit").resolve())
SMALL = pathlib.Path(__file__).parent.parent / "tests/fixtures/model/pixel.dxil"


def seconds(command: list[str], runs: int) -> float:
    """The least processor time of several runs."""
    times = []
    for _ in range(runs):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times)


def peak_bytes(command: list[str]) -> int:
    result = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True)
    return int(result.stderr.split()[-1]) * 1024


def build(work: pathlib.Path, bitcode_size: int, resources: int) -> pathlib.Path:
    """The small shader with other bitcode, which neither tool looks into, and more resources."""
    text = subprocess.run([PROGRAM, "to-yaml", str(SMALL)], capture_output=True, check=True, text=True).stdout
    text = re.sub(r"(?m)^ *(Size|DXILSize|FileSize|PartOffsets): .*\n", "", text)
    if bitcode_size:
        digits = random.Random(1).randbytes(bitcode_size).hex()
        text = re.sub(r"DXIL: \|\n( +[0-9A-F]+\n)+", f"DXIL: '{digits}'\n", text)
    added = "".join(f"    - {{Type: SRVRaw, Space: 9, LowerBound: {index}}}\n" for index in range(resources))
    text = text.replace("    Resources:\n", "    Resources:\n" + added)
    path = work / "container.dxil"
    subprocess.run([PROGRAM, "from-yaml", "-", "-o", str(path)], input=text, text=True, check=True)
    return path


def compare(title: str, container: pathlib.Path, runs: int) -> None:
    names = ("ours.yaml", "theirs.yaml", "list.yaml", "built.dxil")
    ours, theirs, listed, built = (str(container.with_name(name)) for name in names)
    source = str(container)
    rows = [("to-yaml", ["to-yaml", source, "-o", ours], ["obj2yaml-22", source, "-o", theirs]),
            ("from-yaml", ["from-yaml", ours, "-o", built], ["yaml2obj-22", theirs, "-o", built]),
            ("to-yaml --llvm", ["to-yaml", "--llvm", source, "-o", listed], ["obj2yaml-22", source, "-o", theirs]),
            ("from-yaml, byte list", ["from-yaml", theirs, "-o", built], ["yaml2obj-22", theirs, "-o", built])]
    print(f"{title}, {container.stat().st_size} bytes")
    for name, arguments, peer in rows:
        command = [PROGRAM, *arguments]
        own, other = seconds(command, runs), seconds(peer, runs)
        largest = max(os.path.getsize(arguments[-3]), os.path.getsize(arguments[-1]))
        peak, allowed = peak_bytes(command), 10 * largest + (4 << 20)
        print(f"  {name:21} {own * 1e3:8.2f} ms, LLVM {other * 1e3:8.2f} ms, {other / own:5.1f}x;"
              f" memory {peak / 2**20:6.1f} MB of {allowed / 2**20:6.1f} allowed")


def main() -> None:
    if not shutil.which("obj2yaml-22"):
        print("YAML: skipped, since LLVM 22's obj2yaml is not installed")
        return
    with tempfile.TemporaryDirectory() as folder:
        work = pathlib.Path(folder)
        compare("A small shader", build(work, 0, 0), 20)
        compare("300 KB of bitcode", build(work, 300_000, 0), 10)
        compare("4 MB of bitcode", build(work, 4_000_000, 0), 2)
        compare("10,000 resources", build(work, 0, 10_000), 5)


if __name__ == "__main__":
    main()
