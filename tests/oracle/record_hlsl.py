#!/usr/bin/env python3
"""Rewrites tests/fixtures/hlsl/NAME.yaml with what DXC's build of NAME.hlsl computes under `dxilkit run`."""
import argparse
import re
import subprocess
import tempfile
import textwrap
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures" / "hlsl"
RESULTS = {"Reals": ("Float32", "-99"), "Words": ("Hex32", "0xDEAD")}
ROOM = 16384


def blank(name, kind, size):
    form, filler = RESULTS[kind]
    return f"  - {{Name: {name}, Format: {form}, FillSize: {size}, FillValue: {filler}}}\n"


def record(source, settings, folder):
    shader, pipeline = folder / "shader.dxil", folder / "pipeline.yaml"
    subprocess.run([settings.dxc / "bin" / "dxc", "-T", "cs_6_6", "-enable-16bit-types", "-no-warnings", source,
                    "-Fo", shader], check=True)
    buffers = "".join(blank(prefix + kind, kind, ROOM) for kind in RESULTS for prefix in ("", "Expected"))
    pipeline.write_text((FIXTURES / "pipeline.yaml").read_text() + buffers)
    dump = subprocess.run([settings.dxilkit, "run", "--dump", pipeline, shader], capture_output=True, text=True)
    text = ""
    for kind, (form, filler) in RESULTS.items():
        values = re.search(rf"Name: {kind}\b.*?\[(.*?)\]", dump.stdout, re.S).group(1).replace(",", " ").split()
        while len(values) > 1 and values[-2] == filler == values[-1]:
            values.pop()
        data = textwrap.fill(", ".join(values), 108, initial_indent="    Data: [", subsequent_indent=" " * 6)
        text += blank(kind, kind, 4 * len(values)) + f"  - Name: Expected{kind}\n    Format: {form}\n{data}]\n"
    source.with_suffix(".yaml").write_text(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dxc", type=Path, help="DXC's build or install folder")
    parser.add_argument("--dxilkit", default="build/dxilkit")
    settings = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for source in sorted(FIXTURES.glob("*.hlsl")):
            record(source, settings, Path(folder))


if __name__ == "__main__":
    main()
