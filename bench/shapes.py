"""Generates modern IR that is large in one respect, to find costs that grow faster than the input."""
from typing import Callable

BUFFER = 'target("dx.RawBuffer", i32, 1, 0)'


def element(name: str, register: int) -> str:
    return (f"  %{name}.handle = call {BUFFER} @llvm.dx.resource.handlefrombinding"
            f"(i32 0, i32 {register}, i32 1, i32 0, ptr null)\n"
            f"  %{name} = call ptr @llvm.dx.resource.getpointer({BUFFER} %{name}.handle, i32 0)\n")


def module(body: str, rest: str = "", stage: str = "compute", suffix: str = "") -> str:
    """The body finds a pointer in %at and a number in %v0."""
    return (f'target triple = "dxil-pc-shadermodel6.6-{stage}"\n'
            f"define void @main() #0{suffix} {{\nentry:\n{element('at', 0)}  %v0 = load i32, ptr %at\n"
            f"{body}  ret void\n}}\n{rest}"
            f"declare {BUFFER} @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)\n"
            f"declare ptr @llvm.dx.resource.getpointer({BUFFER}, i32)\n"
            'attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }\n')


def chain(count: int) -> str:
    return module("".join(f"  %c{i} = icmp ugt i32 %v{i}, {i}\n  br i1 %c{i}, label %t{i}, label %b{i}\n"
                          f"t{i}:\n  store i32 {i}, ptr %at\n  br label %b{i}\n"
                          f"b{i}:\n  %v{i + 1} = load i32, ptr %at\n" for i in range(count)))


def exits(count: int) -> str:
    steps = "".join(f"b{i}:\n  %v{i + 1} = mul i32 %v{i}, %v0\n  %c{i} = icmp eq i32 %v{i + 1}, {i}\n"
                    f"  br i1 %c{i}, label %end, label %b{i + 1}\n" for i in range(count))
    arms = ", ".join(f"[%v{i}, %b{i}]" for i in range(count + 1))
    return module(f"  br label %b0\n{steps}b{count}:\n  br label %end\n"
                  f"end:\n  %r = phi i32 {arms}\n  store i32 %r, ptr %at\n")


def switch(count: int) -> str:
    cases = " ".join(f"i32 {i}, label %b{i}" for i in range(count))
    blocks = "".join(f"b{i}:\n  %r{i} = mul i32 %v0, {i + 2}\n  br label %end\n" for i in range(count))
    arms = "".join(f", [%r{i}, %b{i}]" for i in range(count))
    return module(f"  switch i32 %v0, label %end [{cases}]\n{blocks}"
                  f"end:\n  %r = phi i32 [0, %entry]{arms}\n  store i32 %r, ptr %at\n")


def variables(count: int) -> str:
    return module("".join(f"  %p{i} = alloca i32\n  store i32 0, ptr %p{i}\n" for i in range(count)) +
                  "".join(f"  %c{i} = icmp ugt i32 %v{i}, {i}\n  br i1 %c{i}, label %t{i}, label %b{i}\n"
                          f"t{i}:\n  %x{i} = load i32, ptr %at\n  store i32 %x{i}, ptr %p{i}\n  br label %b{i}\n"
                          f"b{i}:\n  %v{i + 1} = load i32, ptr %p{i}\n  store i32 %v{i + 1}, ptr %at\n"
                          for i in range(count)))


def functions(count: int, linkage: str = "", stage: str = "library") -> str:
    calls = "".join(f"  %v{i + 1} = call i32 @f{i}(i32 %v{i})\n" for i in range(count))
    return module(f"{calls}  store i32 %v{count}, ptr %at\n",
                  "".join(f"define {linkage} i32 @f{i}(i32 %x) {{\n  %y = mul i32 %x, %x\n"
                          f"  %z = add i32 %y, {i}\n  ret i32 %z\n}}\n" for i in range(count)), stage)


def resources(count: int) -> str:
    return module("".join(f"{element(f'r{i}', i + 1)}  store i32 %v0, ptr %r{i}\n" for i in range(count)))


def locations(count: int) -> str:
    steps = "".join(f"  %v{i + 1} = mul i32 %v{i}, %v0, !dbg !{2 * i + 10}\n" for i in range(count))
    nodes = "".join(f"!{2 * i + 10} = !DILocation(line: {i + 1}, scope: !{2 * i + 11})\n"
                    f"!{2 * i + 11} = distinct !DILexicalBlock(scope: !2, file: !1, line: {i + 1})\n"
                    for i in range(count))
    return module(f"{steps}  store i32 %v{count}, ptr %at\n",
                  "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!3}\n"
                  "!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)\n"
                  '!1 = !DIFile(filename: "a.hlsl", directory: "")\n'
                  '!2 = distinct !DISubprogram(name: "main", file: !1, spFlags: DISPFlagDefinition, unit: !0)\n'
                  f'!3 = !{{i32 2, !"Debug Info Version", i32 3}}\n{nodes}', suffix=" !dbg !2")


SHAPES: dict[str, Callable[[int], str]] = {
    "a chain of blocks": chain, "exits into one phi": exits, "cases of one switch": switch,
    "local variables": variables, "exported functions": functions,
    "inlined functions": lambda count: functions(count, "internal", "compute"),
    "resources": resources, "metadata nodes": locations}
