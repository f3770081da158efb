"""Checks that compiling keeps the values of generated programs: LLVM's own JIT says what each should compute.

Usage: random_programs.py FOLDER FIRST_SEED COUNT. Needs dxilkit, lli-22 and opt-22 on the PATH.

A program reads 64 words, computes with integers of many widths, vectors, aggregates, local and group-shared
memory, branches and loops, and writes its results. It has no undefined behaviour, and no floating-point
arithmetic that could round in two ways.
"""
import random
import subprocess
import sys
from pathlib import Path

WORDS, STEPS = 64, 60
WIDTHS = [1, 4, 8, 8, 16, 16, 24, 32, 32, 32, 33, 48, 64, 64]
WIDE = [65, 96, 128]
LAYOUT = 'target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"'
BUFFER = f'target("dx.RawBuffer", [{WORDS * 4} x i32], 1, 0)'
PLAIN = ["add", "sub", "mul", "and", "or", "xor"]
BINARY = ["smax", "smin", "umax", "umin", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]
PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.declarations, self.pool = [], set(), {}
        self.block, self.written = "entry", 0
        self.memories = [("%local", ""), ("%other", ""), ("@shared", " addrspace(3)"), ("%work", "")]

    def emit(self, text):
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def call(self, name, result, *arguments):
        self.declarations.add(f"declare {result} @llvm.{name}({', '.join(kind for kind, _ in arguments)})")
        text = f"call {result} @llvm.{name}({', '.join(f'{kind} {value}' for kind, value in arguments)})"
        return self.emit(text) if result != "void" else self.lines.append("  " + text)

    def shape(self, widths=WIDTHS):
        return self.random.choice(widths), self.random.choice([1, 1, 1, 2, 3, 4])

    def constant(self, shape, number):
        number = (number + (1 << shape[0] - 1)) % (1 << shape[0]) - (1 << shape[0] - 1)
        return str(number) if shape[1] == 1 else f"splat (i{shape[0]} {number})"

    def value(self, shape):
        """An earlier result, an edge case, or fresh input."""
        known, chance = self.pool.get(shape), self.random.random()
        if known and chance < 0.6:
            return self.random.choice(known)
        if chance > 0.88 and shape[0] <= 64:
            return self.constant(shape, self.random.choice([0, 1, -1, 7, 1 << shape[0] - 1, (1 << shape[0] - 1) - 1]))
        place = self.emit(f"getelementptr i64, ptr %in, i32 {self.random.randrange(WORDS // 2 - 4)}")
        wide = self.emit(f"load {name_of((64, shape[1]))}, ptr {place}, align 8")
        value = self.resize(wide, (64, shape[1]), shape[0])
        return value if shape[0] <= 64 else self.binary("mul", shape, value, value)

    def resize(self, value, shape, width, extension="zext"):
        if width == shape[0]:
            return value
        return self.emit(f"{'trunc' if width < shape[0] else extension} {name_of(shape)} {value} to "
                         f"{name_of((width, shape[1]))}")

    def binary(self, opcode, shape, left, right):
        return self.emit(f"{opcode} {name_of(shape)} {left}, {right}")

    def below(self, limit):
        return self.binary("urem", (32, 1), self.value((32, 1)), limit)

    def arithmetic(self):
        shape = self.shape(WIDTHS + WIDE)
        return shape, self.binary(self.random.choice(PLAIN), shape, self.value(shape), self.value(shape))

    def shift(self):
        shape = self.shape(WIDTHS[1:] + WIDE)
        small = (16, shape[1])
        amount = self.resize(self.binary("urem", small, self.value(small), self.constant(small, shape[0])), small,
                             shape[0])
        return shape, self.binary(self.random.choice(["shl", "lshr", "ashr"]), shape, self.value(shape), amount)

    def divide(self):
        shape = self.shape(WIDTHS[1:])
        even = self.binary("and", shape, self.value(shape), self.constant(shape, -2))
        divisor = self.binary("or", shape, even, self.constant(shape, 2))
        opcode = self.random.choice(["udiv", "sdiv", "urem", "srem"])
        return shape, self.binary(opcode, shape, self.value(shape), divisor)

    def choose(self):
        shape = self.shape(WIDTHS + WIDE)
        test = self.binary("icmp " + self.random.choice(PREDICATES), shape, self.value(shape), self.value(shape))
        kind = name_of(shape)
        return shape, self.emit(f"select {name_of((1, shape[1]))} {test}, {kind} {self.value(shape)}, "
                                f"{kind} {self.value(shape)}")

    def convert(self):
        shape, width = self.shape(WIDTHS + WIDE), self.random.choice(WIDTHS + WIDE)
        return (width, shape[1]), self.resize(self.value(shape), shape, width, self.random.choice(["zext", "sext"]))

    def intrinsic(self):
        shape = self.shape(WIDTHS[1:])
        name, count, flag = self.random.choice(
            [(name, 2, False) for name in BINARY] + [("fshl", 3, False), ("fshr", 3, False), ("ctpop", 1, False),
                                                     ("bitreverse", 1, False), ("abs", 1, True), ("ctlz", 1, True),
                                                     ("cttz", 1, True)] + [("bswap", 1, False)] * (shape[0] % 16 == 0))
        arguments = [(name_of(shape), self.value(shape)) for _ in range(count)] + [("i1", "false")] * flag
        return shape, self.call(f"{name}.{suffix_of(shape)}", name_of(shape), *arguments)

    def overflow(self):
        shape = self.shape(WIDTHS[1:])
        name = self.random.choice("us") + self.random.choice(["add", "sub", "mul"])
        pair = f"{{ {name_of(shape)}, {name_of((1, shape[1]))} }}"
        narrow = self.binary("ashr", shape, self.value(shape), self.constant(shape, self.random.randrange(shape[0])))
        result = self.call(f"{name}.with.overflow.{suffix_of(shape)}", pair,
                           (name_of(shape), narrow), (name_of(shape), self.value(shape)))
        return (1, shape[1]), self.emit(f"extractvalue {pair} {result}, 1")

    def reduce(self):
        shape = (self.random.choice(WIDTHS[1:]), self.random.choice([2, 3, 4]))
        name = self.random.choice(PLAIN[2:] + ["add"] + BINARY[:4])
        return (shape[0], 1), self.call(f"vector.reduce.{name}.{suffix_of(shape)}", f"i{shape[0]}",
                                        (name_of(shape), self.value(shape)))

    def rearrange(self):
        shape = (self.random.choice(WIDTHS), self.random.choice([2, 3, 4]))
        kind, scalar = name_of(shape), (shape[0], 1)
        changed = self.emit(f"insertelement {kind} {self.value(shape)}, i{shape[0]} {self.value(scalar)}, "
                            f"i32 {self.below(shape[1])}")
        mask = ", ".join(f"i32 {self.random.randrange(2 * shape[1])}" for _ in range(shape[1]))
        mixed = self.emit(f"shufflevector {kind} {changed}, {kind} {self.value(shape)}, <{shape[1]} x i32> <{mask}>")
        return scalar, self.emit(f"extractelement {kind} {mixed}, i32 {self.below(shape[1])}")

    def reinterpret(self):
        source, target = self.random.sample(self.random.choice([
            [(32, 1), (16, 2), (8, 4)], [(64, 1), (32, 2), (16, 4)], [(4, 1), (1, 4)], [(64, 2), (32, 4)],
            [(48, 1), (16, 3)], [(96, 1), (32, 3)], [(128, 1), (64, 2), (32, 4)]]), 2)
        return target, self.emit(f"bitcast {name_of(source)} {self.value(source)} to {name_of(target)}")

    def classify(self):
        width, kind = self.random.choice([(16, "half"), (32, "float"), (64, "double")])
        bits = self.binary("ashr", (width, 1), self.value((width, 1)), self.random.choice([0, 4, 12]))
        number = self.emit(f"bitcast i{width} {bits} to {kind}")
        return (1, 1), self.call(f"is.fpclass.f{width}", "i1", (kind, number), ("i32", self.random.randrange(1024)))

    def round_number(self):
        whole = self.emit(f"sitofp i16 {self.value((16, 1))} to float")
        number = self.emit(f"fmul float {whole}, 0.25")
        name = self.random.choice(["round", "floor", "ceil", "trunc", "roundeven", "fabs"])
        number = self.call(f"{name}.f32", "float", ("float", number))
        number = self.call("copysign.f32", "float", ("float", number), ("float", self.emit(f"fneg float {whole}")))
        number = self.emit(f"fmul float {number}, {self.random.choice(['1.0', '1048576.0'])}")
        return (32, 1), self.call(f"fpto{self.random.choice('su')}i.sat.i32.f32", "i32", ("float", number))

    def address(self, size, memory=None):
        """At least 32 bytes before the end, and aligned to `size`."""
        base, space = memory or self.random.choice(self.memories)
        stride = size * self.random.choice([1, 2, 3])
        index = self.below(96 // stride) if self.random.random() < 0.7 else self.random.randrange(96 // stride)
        return self.emit(f"getelementptr [{stride} x i8], ptr{space} {base}, i32 {index}"), space

    def access(self):
        shape = self.shape([8, 16, 32, 32, 64])
        size = shape[0] // 8
        place, space = self.address(size)
        if not space and self.random.random() < 0.3:
            other, _ = self.address(size, self.random.choice([each for each in self.memories if not each[1]]))
            place = self.emit(f"select i1 {self.value((1, 1))}, ptr {place}, ptr {other}")
        self.lines.append(f"  store {name_of(shape)} {self.value(shape)}, ptr{space} {place}, align {size}")
        place, space = self.address(size)
        return shape, self.emit(f"load {name_of(shape)}, ptr{space} {place}, align {size}")

    def transfer(self):
        size = self.random.choice([1, 2, 4, 8])
        (target, target_space), (source, source_space) = self.address(size), self.address(size)
        length = size * self.random.randrange(32 // size)
        if self.random.random() < 0.4:
            length = self.binary("mul", (32, 1), self.below(32 // size), size)
        target_name, source_name = ("p3" if space else "p0" for space in (target_space, source_space))
        if self.random.random() < 0.3:
            self.call(f"memset.{target_name}.i32", "void", ("ptr" + target_space, target),
                      ("i8", self.value((8, 1))), ("i32", length), ("i1", "false"))
        else:
            self.call(f"memmove.{target_name}.{source_name}.i32", "void", ("ptr" + target_space, target),
                      ("ptr" + source_space, source), ("i32", length), ("i1", "false"))
        return (32, 2), self.emit(f"load <2 x i32>, ptr{target_space} {target}, align {size}")

    def walk(self):
        """A loop that steps a pointer until it meets another."""
        shape = (self.random.choice([8, 16, 32, 64]), 1)
        kind, label = name_of(shape), f"walk{len(self.lines)}"
        start, space = self.address(shape[0] // 8)
        length = self.binary("add", (32, 1), self.below(4), 1)
        end = self.emit(f"getelementptr {kind}, ptr{space} {start}, i32 {length}")
        seed = self.value(shape)
        self.lines += [f"  br label %{label}", f"{label}:",
                       f"  %{label}.at = phi ptr{space} [ {start}, %{self.block} ], [ %{label}.next, %{label} ]",
                       f"  %{label}.sum = phi {kind} [ {seed}, %{self.block} ], [ %{label}.total, %{label} ]",
                       f"  %{label}.item = load {kind}, ptr{space} %{label}.at, align {shape[0] // 8}",
                       f"  %{label}.total = add {kind} %{label}.sum, %{label}.item",
                       f"  %{label}.next = getelementptr {kind}, ptr{space} %{label}.at, i32 1",
                       f"  %{label}.done = icmp eq ptr{space} %{label}.next, {end}",
                       f"  br i1 %{label}.done, label %{label}.end, label %{label}", f"{label}.end:"]
        self.block = f"{label}.end"
        return shape, f"%{label}.total"

    def write(self, shape, value):
        """Folds every lane into two words of output."""
        if shape[0] > 64:
            value = self.binary("xor", shape, value, self.binary("lshr", shape, value, self.constant(shape, 64)))
        wide = self.resize(value, shape, 64)
        total = wide if shape[1] == 1 else "0"
        for lane in range(shape[1] if shape[1] > 1 else 0):
            item = self.emit(f"extractelement {name_of((64, shape[1]))} {wide}, i32 {lane}")
            total = self.binary("add", (64, 1), self.binary("mul", (64, 1), total, 1000003), item)
        place = self.emit(f"getelementptr i64, ptr %out, i32 {self.written}")
        self.lines.append(f"  store i64 {total}, ptr {place}, align 8")
        self.written += 1

    def text(self):
        self.lines += ["  %local = alloca [8 x <4 x i32>], align 16",
                       "  %other = alloca { [8 x double], [16 x float] }, align 8"]
        for number, (base, space) in enumerate(self.memories[:3]):
            source = self.emit(f"getelementptr i32, ptr %in, i32 {8 * number}")
            self.call(f"memcpy.{'p3' if space else 'p0'}.p0.i32", "void", ("ptr" + space, base), ("ptr", source),
                      ("i32", 128), ("i1", "false"))
        steps = [self.arithmetic, self.shift, self.divide, self.choose, self.convert, self.intrinsic, self.overflow,
                 self.reduce, self.rearrange, self.reinterpret, self.classify, self.round_number, self.access,
                 self.transfer, self.walk]
        for step in self.random.choices(self.random.sample(steps, 6), k=STEPS):
            shape, value = step()
            self.pool.setdefault(shape, []).append(value)
            self.write(shape, value)
        return "\n".join(["@shared = internal addrspace(3) global [4 x [8 x i32]] undef, align 16",
                          "define internal void @body(ptr %in, ptr %work, ptr %out) {", "entry:", *self.lines,
                          "  ret void", "}", *sorted(self.declarations), ""])


def name_of(shape):
    return f"i{shape[0]}" if shape[1] == 1 else f"<{shape[1]} x i{shape[0]}>"


def suffix_of(shape):
    return f"i{shape[0]}" if shape[1] == 1 else f"v{shape[1]}i{shape[0]}"


def for_host(words):
    return f"""@data = global [{len(words)} x i32] [{', '.join(f'i32 {word}' for word in words)}], align 16
declare i64 @write(i32, ptr, i64)
define i32 @main() {{
  call void @body(ptr @data, ptr getelementptr (i32, ptr @data, i32 {WORDS}),
                  ptr getelementptr (i32, ptr @data, i32 {2 * WORDS}))
  call i64 @write(i32 1, ptr @data, i64 {4 * len(words)})
  ret i32 0
}}
"""


def for_shader(model, native):
    return f"""{LAYOUT}
target triple = "dxil-pc-shadermodel{model}-compute"
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {{
  %buffer = call {BUFFER} @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %in = call ptr @llvm.dx.resource.getpointer({BUFFER} %buffer, i32 0)
  %work = getelementptr i32, ptr %in, i32 {WORDS}
  %out = getelementptr i32, ptr %in, i32 {2 * WORDS}
  call void @body(ptr %in, ptr %work, ptr %out)
  ret void
}}
declare {BUFFER} @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr @llvm.dx.resource.getpointer({BUFFER}, i32)
!llvm.module.flags = !{{!0}}
!0 = !{{i32 1, !"dx.nativelowprec", i32 {int(native)}}}
"""


def pipeline(words, expected):
    return f"""Shaders: [{{Stage: Compute, Entry: main}}]
Buffers:
  - {{Name: Data, Format: UInt32, Stride: {4 * len(words)}, Data: {words}}}
  - {{Name: Expected, Format: UInt32, Stride: {4 * len(words)}, Data: {expected}}}
Results: [{{Result: Values, Rule: BufferExact, Actual: Data, Expected: Expected}}]
DescriptorSets:
  - Resources: [{{Name: Data, Kind: RWStructuredBuffer, DirectXBinding: {{Register: 0, Space: 0}}}}]
"""


def check(folder, seed):
    program = Program(seed)
    body = program.text()
    words = [program.random.getrandbits(32) for _ in range(4 * WORDS)]
    raw = subprocess.run(["lli-22", "-O0"], input=(body + for_host(words)).encode(), capture_output=True,
                         check=True).stdout
    expected = [int.from_bytes(raw[at:at + 4], "little") for at in range(0, len(raw), 4)]
    source, container, values = (folder / f"{seed}.{kind}" for kind in ("ll", "dxil", "yaml"))
    source.write_text(for_shader(*[("6.0", False), ("6.2", True), ("6.6", False), ("6.8", True)][seed % 4]) + body)
    values.write_text(pipeline(words, expected))
    if seed % 3 == 0:
        subprocess.run(["opt-22", "-O2", "-S", source, "-o", source], check=True, capture_output=True)
    return (subprocess.run(["dxilkit", "compile", source, "-o", container]).returncode == 0 and
            subprocess.run(["dxilkit", "run", values, container], stdout=subprocess.DEVNULL).returncode == 0)


if __name__ == "__main__":
    first = int(sys.argv[2])
    failed = [seed for seed in range(first, first + int(sys.argv[3])) if not check(Path(sys.argv[1]), seed)]
    sys.exit(f"wrong for the seeds {failed}" if failed else 0)
