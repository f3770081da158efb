#!/usr/bin/env python3
"""Compare `dxilkit reflect` with `dxa -dumpreflection`.

Usage: reflection.py DXILKIT DXC_FOLDER CONTAINER...
Both are reduced to lists of facts. docs/reflection.md lists the intended differences, which are allowed for.
"""
import itertools
import json
import re
import subprocess
import sys
from typing import Any, Iterator

Json = dict[str, Any]
Facts = Iterator[tuple[Any, ...]]

STATISTICS = {
    "InstructionCount": "insts", "DynamicFlowControlCount": "branches", "FloatInstructionCount": "floats",
    "IntInstructionCount": "ints", "UintInstructionCount": "uints", "TextureNormalInstructions": "tex_norm",
    "TextureLoadInstructions": "tex_load", "TextureCompInstructions": "tex_cmp",
    "TextureBiasInstructions": "tex_bias", "TextureGradientInstructions": "tex_grad",
    "CutInstructionCount": "gs_cut", "EmitInstructionCount": "gs_emit", "cBarrierInstructions": "barrier",
    "cInterlockedInstructions": "atomic", "cTextureStoreInstructions": "tex_store",
}
INPUT_TYPES = {  # of an SRV and of a UAV
    "RawBuffer": ("BYTEADDRESS", "UAV_RWBYTEADDRESS"), "StructuredBuffer": ("STRUCTURED", "UAV_RWSTRUCTURED"),
    "CBuffer": ("CBUFFER", ""), "TBuffer": ("TBUFFER", ""), "Sampler": ("SAMPLER", ""),
    "RTAccelerationStructure": ("RTACCELERATIONSTRUCTURE", ""),
    "FeedbackTexture2D": ("", "UAV_FEEDBACKTEXTURE"), "FeedbackTexture2DArray": ("", "UAV_FEEDBACKTEXTURE"),
}
RETURN_TYPES = (("F64", "DOUBLE"), ("UNorm", "UNORM"), ("SNorm", "SNORM"), ("I1$", "MIXED"), ("I", "SINT"),
                ("U", "UINT"), ("F", "FLOAT"))


class Node:
    """A line of the dump, with the lines indented under it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.children: list[Node] = []

    def all(self, start: str) -> Iterator["Node"]:
        for child in self.children:
            if child.text.startswith(start):
                yield child
            else:
                yield from child.all(start)

    def __getitem__(self, key: str) -> str:
        lines = (child.text for child in self.children if child.text.startswith(key + ":"))
        return next(lines, "")[len(key) + 2:]

    def number(self, key: str) -> int:
        return int(self[key] or "0", 0) & 0xFFFFFFFF

    @property
    def name(self) -> str:
        return self.text.partition("Name:")[2].strip()


def parse(dump: str) -> Node:
    stack = [(-1, Node(""))]
    for line in filter(str.strip, dump.splitlines()):
        indent, node = len(line) - len(line.lstrip()), Node(line.strip())
        while stack[-1][0] >= indent:
            stack.pop()
        stack[-1][1].children.append(node)
        stack.append((indent, node))
    return stack[0][1]


def their_type(node: Node, offset: int | None = None) -> Facts:
    about, members = node.children[0], list(node.all("ID3D12ShaderReflectionType"))
    shape = about["Class"].removeprefix("D3D_SVC_")
    offset = about.number("Offset") if offset is None else offset
    if shape == "STRUCT":
        yield "struct", about.name, offset, about.number("Elements")
        for member in members:
            yield from their_type(member)
        yield ("end",)
    elif members:
        for bits in (member.children[0] for member in members):
            yield "bits", offset, bits.number("Offset"), bits.number("Columns")
    elif shape != "OBJECT":
        yield (shape, about.name.replace("dword", "uint"), offset, about.number("Elements"),
               about.number("Rows"), about.number("Columns"))


def our_type(variable: Json, elements: int = 0) -> Facts:
    for length in variable.get("dimensions", []):
        elements = max(elements, 1) * length
    shape, offset = variable["shape"].upper(), variable["offset"]
    if shape == "STRUCT":
        # DXC strips every leading letter that occurs in the prefix, not only the prefix.
        name = variable["type"].lstrip("struct.")
        yield "struct", name, offset, elements
        for member in variable["members"]:
            yield from our_type(member)
        yield ("end",)
    elif "bit_width" in variable:
        yield "bits", offset, variable["bit_offset"], variable["bit_width"]
    elif shape != "OBJECT":
        shape += ("_ROWS" if variable["row_major"] else "_COLUMNS") if shape == "MATRIX" else ""
        yield shape, variable["type"], offset, elements, variable["rows"], variable["columns"]


def their_buffer(node: Node) -> Facts:
    structured = node.children[0]["Type"].endswith("BIND_INFO")
    yield "buffer", re.sub(r"\[0]|<nullptr>", "", node.children[0].name), node.children[0].number("Size")
    for variable in node.all("ID3D12ShaderReflectionVariable"):
        about, kind = variable.children[:2]
        if not structured:
            yield "variable", about.name, about.number("Size"), "USED" in about["uFlags"]
        if kind.children[0].name != "<nullptr>":
            yield from their_type(kind, about.number("StartOffset"))


def our_buffer(binding: Json) -> Facts:
    yield "buffer", binding["name"], binding.get("size", binding.get("stride"))
    for variable in binding.get("variables", []):
        yield "variable", variable["name"], variable["size"], variable["used"]
        yield from our_type(variable, int(binding["count"] != 1))
    if binding.get("element"):
        yield from our_type(binding["element"])


def their_binding(node: Node) -> tuple[Any, ...]:
    kind, flags = node["Type"].removeprefix("D3D_SIT_"), node["uFlags"]
    typed = kind in ("TEXTURE", "UAV_RWTYPED")
    components = 4 if "COMPONENTS" in flags else 1 + ("COMPONENT_0" in flags) + 2 * ("COMPONENT_1" in flags)
    return (node.name, kind, node.number("uID"), node.number("BindPoint"), node.number("Space"),
            node.number("BindCount") % 0xFFFFFFFF, "COMPARISON" in flags,
            typed and (node["Dimension"].split("_")[-1], node["ReturnType"].split("_")[-1], components,
                       node.number("NumSamples (or stride)") % 0xFFFFFFFF))


def our_binding(binding: Json) -> tuple[Any, ...]:
    kind = INPUT_TYPES.get(binding["kind"], ("TEXTURE", "UAV_RWTYPED"))[binding["class"] == "UAV"]
    component = binding.get("component", "")
    returned = next((name for start, name in RETURN_TYPES if re.match(start, component)), "MIXED")
    register = 0xFFFFFFFF if binding["register"] is None else binding["register"]
    kind += "_WITH_COUNTER" * binding.get("has_counter", False)
    return (binding["name"], kind, binding["id"], register,
            binding["space"], binding["count"] or 0, binding.get("comparison", False),
            bool(component) and (binding["kind"].upper().removeprefix("TYPED"), returned,
                                 binding["component_count"], binding.get("sample_count", 0) % 0xFFFFFFFF))


def their_parameter(node: Node, with_usage: bool) -> tuple[Any, ...]:
    masks = [int(re.findall(r"\d+", node[key])[0]) for key in ("Mask", "ReadWriteMask")]
    return (node.name.upper(), node.number("Register"), masks[0], with_usage and masks[1],
            node.number("Stream"), node["SystemValueType"].endswith("UNDEFINED"),
            node["ComponentType"].split("_")[-1][0])


def our_parameters(function: Json, with_usage: bool) -> Facts:
    for key in ("inputs", "outputs", "patch"):
        for element in function[key]:
            first = -1 if element["register"] is None else element["register"]
            component = {"I1": "U", "I16": "S", "I32": "S"}.get(element["component"], element["component"][0])
            for row, index in enumerate(element["indices"]):
                yield (f"{element['name']} SemanticIndex: {index}".upper(), (first + row) & 0xFFFFFFFF,
                       element["mask"], with_usage and element["used_mask"] ^ (0 if key == "inputs" else 15),
                       element["stream"], element["semantic"] == "Arbitrary", component)


def pairs(dump: Node, shader: Json) -> Iterator[tuple[Any, Any]]:
    """Each of DXC's facts, with ours."""
    library = shader["stage"] == "library"
    views = list(dump.all("ID3D12FunctionReflection" if library else "ID3D12ShaderReflection:"))
    functions = sorted(shader["functions"], key=lambda function: str(function["name"]))
    yield len(views), len(functions)
    for view, function in zip(views, functions):
        about = view.children[0]
        bindings = [shader["bindings"][position] for position in function["bindings"]]
        theirs = map(their_binding, view.all("D3D12_SHADER_INPUT_BIND_DESC"))
        yield from itertools.zip_longest(theirs, map(our_binding, bindings))
        buffers = [binding for binding in bindings if "variables" in binding or "element" in binding]
        if library:
            yield about.name, function["name"].replace("\1", "\\01")
            # DXC looks for an array of structured buffers under the wrong name.
            buffers = [binding for binding in buffers if "variables" in binding or binding["count"] == 1]
        else:
            buffers.sort(key=lambda binding: ["CBuffer", "UAV", "SRV"].index(binding["class"]))
            yield about["Creator"].replace("<nullptr>", ""), shader["producer"]
            with_usage = shader["validator_version"] not in ("1.0", "1.1", "1.2", "1.3", "1.4")
            parameters = [their_parameter(node, with_usage) for node in view.all("D3D12_SIGNATURE_PARAM")]
            yield from itertools.zip_longest(parameters, our_parameters(function, with_usage))
        for key, name in STATISTICS.items():
            if about.number("InstructionCount") and about[key]:
                yield (key, about.number(key)), (key, shader["statistics"][name])
        layouts = itertools.chain(*map(their_buffer, view.all("ID3D12ShaderReflectionConstantBuffer")))
        yield from itertools.zip_longest(layouts, itertools.chain(*map(our_buffer, buffers)))


def main(program: str, dxc: str, *containers: str) -> int:
    different = refused = facts = 0
    for container in containers:
        dump = subprocess.run([f"{dxc}/bin/dxa", "-dumpreflection", container], capture_output=True)
        shader = json.loads(subprocess.run([program, "reflect", container], stdout=subprocess.PIPE).stdout)
        if dump.returncode or b"ID3D12" not in dump.stdout:
            refused += 1
            continue
        compared = list(pairs(parse(dump.stdout.decode(errors="replace")), shader))
        facts += len(compared)
        wrong = [f"DXC {theirs}, ours {ours}" for theirs, ours in compared if theirs != ours]
        if wrong:
            different += 1
            print(container, *wrong[:2], sep="\n  ")
    agreed = len(containers) - different - refused
    print(f"{agreed} agree, {different} differ, DXC refused {refused}; {facts} facts")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
