"""Compiles every root signature in a tree of HLSL with DXC and with dxilkit, and compares verdicts and bytes.

Usage: root_signatures.py DXILKIT DXC FOLDER...
"""
import collections
import pathlib
import re
import subprocess
import sys
import tempfile

LITERALS = r'(?:"[^"\n]*"(?:\s|\\\n)*)+'
CLAUSE = re.compile(r"\b(RootFlags|RootConstants|CBV|SRV|UAV|DescriptorTable|StaticSampler) *\(", re.I)


def harvest(folders: list[str]) -> list[str]:
    found = set()
    for folder in folders:
        for path in pathlib.Path(folder).rglob("*"):
            if path.suffix not in (".hlsl", ".hlsli", ".h", ".cpp") or not path.is_file():
                continue
            for literals in re.findall(LITERALS, path.read_text(errors="replace")):
                text = "".join(re.findall(r'"([^"\n]*)"', literals))
                if CLAUSE.match(text.lstrip()) and "\\" not in text:
                    found.add(text)
    return sorted(found)


def compile_with(command: list[str], output: pathlib.Path) -> bytes | None:
    return None if subprocess.run(command, capture_output=True).returncode else output.read_bytes()


def compare(program: str, dxc: str, text: str, version: str, work: pathlib.Path) -> str:
    source, output = work / "in.hlsl", work / "out.bin"
    source.write_text(f'#define RS "{text}"\n')
    profile = "rootsig_" + version.replace(".", "_")
    theirs = compile_with([dxc, "-T", profile, "-E", "RS", str(source), "-Fo", str(output)], output)
    ours_command = [program, "rootsig", "compile", "--version", version, str(source), "-o", str(output)]
    ours = compile_with(ours_command, output)
    if ours != theirs:
        return "DIFFERENT " + ("bytes" if ours and theirs else "verdict")
    if ours is None:
        return "both refuse"
    subprocess.run([program, "rootsig", "print", str(output), "-o", str(source)], check=True)
    return "same bytes" if compile_with(ours_command, output) == ours else "DIFFERENT after printing"


def main() -> int:
    program, dxc, *folders = sys.argv[1:]
    outcomes: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as work:
        for text in harvest(folders):
            for version in ("1.0", "1.1"):
                outcome = compare(program, dxc, text, version, pathlib.Path(work))
                outcomes[outcome] += 1
                if outcome.startswith("DIFFERENT"):
                    print(f"{outcome} at {version}: {text}")
    print(dict(outcomes))
    return any(outcome.startswith("DIFFERENT") for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main())
