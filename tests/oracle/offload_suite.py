#!/usr/bin/env python3
"""Builds and runs the compute tests of llvm/offload-test-suite that apply to Direct3D.

Prints each test that does not pass, with the step that failed, and then the totals. With --compiler dxc this
checks `dxilkit run` on code that we did not compile; with O2 or O0 it checks our compiler, whose output DXC's
validator must accept too.
"""
import argparse
import collections
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ABSENT = re.compile(r"Vulkan|VK_|Metal|metal-|Lavapipe|KosmicKrisp|MoltenVK|WARP|NV|AMD|QC|Intel|Apple|Darwin"
                    r"|arm64|host-|x86|Clang")


def holds(condition):
    """Evaluates one of lit's conditions for DXC on a Direct3D device that has every feature."""
    text = re.sub(r"[A-Za-z][\w.-]*", lambda word: "0" if ABSENT.match(word.group()) else "1", condition)
    text = re.sub(r"\s", "", text)
    rules = [(r"\((\d)\)", r"\1"), ("!0", "1"), ("!1", "0"), (r"(?<!!)1&&1", "1"), (r"(?<!!)\d&&\d", "0"),
             (r"(?<![!&])0\|\|0(?!&)", "0"), (r"(?<![!&])\d\|\|\d(?!&)", "1")]
    while len(text) > 1:
        pattern, result = next(rule for rule in rules if re.search(rule[0], text))
        text = re.sub(pattern, result, text, count=1)
    return text == "1"


def conditions(text, keyword):
    return [holds(part) for line in re.findall(keyword + ":(.*)", text) for part in line.split(",")]


def files_of(path, text, build, run):
    """The pieces that split-file cuts out for a test, with its shader and its pipeline under fixed names."""
    files = {}
    for whole in [text, *((path.parent / other).read_text() for other in re.findall(r"split-file %S/(\S+)", text))]:
        pieces = re.split(r"(?m)^(?:#|//)--- *(\S+).*\n", whole)
        files.update(zip(pieces[1::2], pieces[2::2]))
    for command, fixed in ((build, "source.hlsl"), (run, "pipeline.yaml")):
        place, name = re.search(rf"%([tS])/(\S+\{Path(fixed).suffix})", command).groups()
        files[fixed] = (path.parent / name).read_text() if place == "S" else files[name]
    return files


def compute_tests(suite):
    """Yields the name, files, DXC options and whether DXC is known to fail."""
    for path in sorted((suite / "test").rglob("*")):
        if path.suffix not in (".test", ".yaml") or "Tools" in path.parts:
            continue
        text = re.sub(r"\\\n.*RUN:", "", path.read_text(errors="replace"))
        builds = re.findall(r"RUN: *%dxc_target\w* (.*)", text)
        runs = re.findall(r"RUN: *%offloader (.*)", text)
        if not all("-T cs_" in build for build in builds):
            continue
        if not all(conditions(text, "REQUIRES")) or any(conditions(text, "UNSUPPORTED")):
            continue
        for build, run in zip(builds, runs):
            options = re.sub(r"%if.*%}|-Fo +\S+|%\S+|-f(vk|spv)\S+", "", build).split()
            yield (str(path.relative_to(suite / "test").with_suffix("")), files_of(path, text, build, run),
                   options, any(conditions(text, "XFAIL")))


def steps(settings, options):
    dxc, dxilkit = settings.dxc.resolve() / "bin", settings.dxilkit.resolve()
    if settings.compiler == "dxc":
        yield "compile", [dxc / "dxc", *options, "source.hlsl", "-Fo", "shader.dxil"]
    else:
        ours = [word for flag in ("-T", "-E") if flag in options for word in options[options.index(flag):][:2]]
        ours += [word for word in options if word.startswith("-D")]
        ours += ["--enable-16bit-types"] if "-enable-16bit-types" in options else []
        yield "compile", [dxilkit, "compile", "source.hlsl", "-" + settings.compiler, *ours, "-o", "shader.dxil"]
        yield "dxv", [dxc / "dxv", "shader.dxil"]
    yield "run", [dxilkit, "run", "pipeline.yaml", "shader.dxil"]


def attempt(settings, folder, options):
    """Returns the outcome and the first error."""
    for step, command in steps(settings, options):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            lines = (done.stderr + done.stdout).splitlines()
            error = next((line for line in lines if "error" in line), f"status {done.returncode}")
            return "refused op" if "cannot run the op" in error else "failed to " + step, error
    return "passed", ""


def instruction_ratio(settings, folder, options):
    """Our number of instructions over DXC's, or None if DXC refuses the shader."""
    dxc = settings.dxc.resolve() / "bin" / "dxc"
    listings = [subprocess.run([dxc, *words], cwd=folder, capture_output=True).stdout
                for words in (["-dumpbin", "shader.dxil"], [*options, "source.hlsl"])]
    ours, theirs = (len(re.findall(rb"(?m)^  [%a-z]", listing)) for listing in listings)
    return ours / theirs if theirs else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="a checkout of the suite")
    parser.add_argument("dxc", type=Path, help="DXC's build or install folder")
    parser.add_argument("--dxilkit", type=Path, default=Path("build/dxilkit"))
    parser.add_argument("--compiler", choices=["dxc", "O2", "O0"], default="dxc")
    parser.add_argument("--only", default="", help="a pattern that names must contain")
    settings = parser.parse_args()
    totals, ratios = collections.Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        for name, files, options, dxc_fails in compute_tests(settings.suite):
            if not re.search(settings.only, name):
                continue
            for file, text in files.items():
                Path(folder, Path(file).name).write_text(text)
            pipeline = files["pipeline.yaml"]
            outcome, error = attempt(settings, folder, options)
            if outcome != "passed":
                outcome = "known fault of DXC" if dxc_fails and settings.compiler == "dxc" else outcome
                print(f"{name}: {outcome}: {error[:200]}", flush=True)
            elif settings.compiler == "O2":
                ratios.append(instruction_ratio(settings, folder, options))
            totals["ran, but has no Results" if outcome == "passed" and "Results:" not in pipeline else outcome] += 1
    for outcome, count in totals.most_common():
        print(f"{count:5} {outcome}")
    if any(ratios):
        print(f"Instructions beside DXC's: {statistics.geometric_mean(filter(None, ratios)):.3f} times")
    return 1 if totals["failed to run"] or totals["failed to dxv"] else 0


if __name__ == "__main__":
    sys.exit(main())
