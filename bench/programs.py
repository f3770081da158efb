"""Generates compute shaders of any size in the IR that clang 22 emits at -O2.

They mix what real ones do: vector arithmetic and intrinsics, structured buffers, a cbuffer, group-shared memory,
branches and loops. Every value reaches a store, so nothing is dead.
"""
import random

FAST = "reassoc nnan ninf nsz arcp afn"
VECTOR = "<4 x float>"
SOURCE = 'target("dx.RawBuffer", %struct.Particle, 0, 0)'
TARGET = 'target("dx.RawBuffer", <4 x float>, 1, 0)'
SCENE = 'target("dx.CBuffer", %__cblayout_Scene)'
BIND = "@llvm.dx.resource.handlefrombinding"
READ = "@llvm.dx.resource.getpointer.p0.tdx.RawBuffer_s_struct.Particles_0_0t"
WRITE = "@llvm.dx.resource.getpointer.p0.tdx.RawBuffer_v4f32_1_0t"

HEAD = f"""target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-pc-shadermodel6.6-compute"
%struct.Particle = type <{{ {VECTOR}, {VECTOR}, float, i32 }}>
%__cblayout_Scene = type <{{ [64 x {VECTOR}], i32 }}>
@Scene.cb = local_unnamed_addr global {SCENE} poison
@Lights = external hidden local_unnamed_addr addrspace(2) global [64 x {VECTOR}], align 16
@Count = external hidden local_unnamed_addr addrspace(2) global i32, align 4
@tile = hidden local_unnamed_addr addrspace(3) global [16 x [16 x float]] zeroinitializer, align 4
@Scene.str = private unnamed_addr constant [6 x i8] c"Scene\\00", align 1
@In.str = private unnamed_addr constant [3 x i8] c"In\\00", align 1
@Out.str = private unnamed_addr constant [4 x i8] c"Out\\00", align 1
define void @main() local_unnamed_addr #0 {{
entry:
  %scene = tail call {SCENE} {BIND}.tdx.Scene(i32 0, i32 0, i32 1, i32 0, ptr nonnull @Scene.str)
  store {SCENE} %scene, ptr @Scene.cb, align 4
  %in = tail call {SOURCE} {BIND}.tdx.In(i32 0, i32 0, i32 1, i32 0, ptr nonnull @In.str)
  %out = tail call {TARGET} {BIND}.tdx.Out(i32 0, i32 0, i32 1, i32 0, ptr nonnull @Out.str)
  %id = tail call i32 @llvm.dx.thread.id(i32 0)
  %count = load i32, ptr addrspace(2) @Count, align 4, !tbaa !1
  %start = load {VECTOR}, ptr addrspace(2) @Lights, align 16, !tbaa !1
  %gain = extractelement {VECTOR} %start, i64 3
"""

TAIL = f"""  ret void
}}
declare {SCENE} {BIND}.tdx.Scene(i32, i32, i32, i32, ptr)
declare {SOURCE} {BIND}.tdx.In(i32, i32, i32, i32, ptr)
declare {TARGET} {BIND}.tdx.Out(i32, i32, i32, i32, ptr)
declare ptr {READ}({SOURCE}, i32)
declare ptr {WRITE}({TARGET}, i32)
declare i32 @llvm.dx.thread.id(i32)
declare float @llvm.dx.fdot.v4f32({VECTOR}, {VECTOR})
declare float @llvm.dx.saturate.f32(float)
declare float @llvm.sqrt.f32(float)
declare float @llvm.pow.f32(float, float)
declare float @llvm.maxnum.f32(float, float)
declare {VECTOR} @llvm.fmuladd.v4f32({VECTOR}, {VECTOR}, {VECTOR})
attributes #0 = {{ noinline nounwind "hlsl.numthreads"="64,1,1" "hlsl.shader"="compute" }}
!dx.valver = !{{!0}}
!hlsl.cbs = !{{!4}}
!0 = !{{i32 1, i32 8}}
!1 = !{{!2, !2, i64 0}}
!2 = !{{!"omnipotent char", !3, i64 0}}
!3 = !{{!"Simple C++ TBAA"}}
!4 = !{{ptr @Scene.cb, ptr addrspace(2) @Lights, ptr addrspace(2) @Count}}
"""


class Program:
    """Keeps one running vector, float and integer, which each step reads and replaces."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.block, self.vector, self.scalar, self.index = "entry", "%start", "%gain", "%id"

    def emit(self, name: str, text: str) -> str:
        value = f"%{name}.i{len(self.lines)}"
        self.lines.append(f"  {value} = {text}")
        return value

    def call(self, name: str, result: str, callee: str, kind: str, *operands: str) -> str:
        arguments = ", ".join(f"{kind} nofpclass(nan inf) {operand}" for operand in operands)
        return self.emit(name, f"tail call {FAST} noundef {result} @llvm.{callee}({arguments})")

    def place(self, label: str) -> None:
        self.lines.append(f"\n{label}:")
        self.block = label

    def step_index(self) -> str:
        mixed = self.emit("mul", f"mul nuw nsw i32 {self.index}, {self.random.randrange(3, 999, 2)}")
        self.index = self.emit("xor", f"xor i32 {mixed}, %id")
        return self.emit("and", f"and i32 {self.index}, 15")

    def read_particle(self) -> None:
        element = self.emit("particle", "tail call noundef nonnull align 1 dereferenceable(40) ptr "
                                        f"{READ}({SOURCE} %in, i32 {self.step_index()})")
        field = self.emit("velocity", f"getelementptr inbounds nuw i8, ptr {element}, i32 16")
        loaded = self.emit("loaded", f"load {VECTOR}, ptr {field}, align 1, !tbaa !1")
        self.scalar = self.call("hlsl.dot", "float", "dx.fdot.v4f32", VECTOR, loaded, self.vector)

    def add_light(self) -> None:
        row = self.emit("cbufferidx", f"getelementptr {VECTOR}, ptr addrspace(2) @Lights, i32 {self.step_index()}")
        light = self.emit("light", f"load {VECTOR}, ptr addrspace(2) {row}, align 16, !tbaa !1")
        lane = self.emit("splat.splatinsert", f"insertelement {VECTOR} poison, float {self.scalar}, i64 0")
        splat = self.emit("splat.splat", f"shufflevector {VECTOR} {lane}, {VECTOR} poison, <4 x i32> zeroinitializer")
        self.vector = self.call("sum", VECTOR, "fmuladd.v4f32", VECTOR, light, splat, self.vector)

    def shade(self) -> None:
        lane = self.emit("vecext", f"extractelement {VECTOR} {self.vector}, i64 {self.random.randrange(4)}")
        root = self.call("root", "float", "sqrt.f32", "float", self.scalar)
        ratio = self.emit("div", f"fdiv {FAST} float {lane}, {root}")
        fade = self.call("hlsl.saturate", "float", "dx.saturate.f32", "float", ratio)
        floor = self.call("elt.max", "float", "maxnum.f32", "float", fade, "1.250000e-01")
        self.scalar = self.call("power", "float", "pow.f32", "float", floor, "%gain")

    def share(self) -> None:
        row = self.emit("arrayidx", "getelementptr inbounds nuw [16 x float], ptr addrspace(3) @tile, "
                                    f"i32 {self.step_index()}")
        cell = self.emit("arrayidx", f"getelementptr inbounds nuw i8, ptr addrspace(3) {row}, i32 12")
        old = self.emit("old", f"load float, ptr addrspace(3) {cell}, align 4, !tbaa !1")
        self.scalar = self.emit("add", f"fadd {FAST} float {old}, {self.scalar}")
        self.lines.append(f"  store float {self.scalar}, ptr addrspace(3) {row}, align 4, !tbaa !1")

    def write(self) -> None:
        scaled = self.emit("vecinit", f"insertelement {VECTOR} {self.vector}, float {self.scalar}, i64 3")
        element = self.emit("target", "tail call noundef nonnull align 16 dereferenceable(16) ptr "
                                      f"{WRITE}({TARGET} %out, i32 {self.index})")
        self.lines.append(f"  store {VECTOR} {scaled}, ptr {element}, align 16, !tbaa !1")

    def branch(self) -> None:
        before, vector, index, number = self.block, self.vector, self.index, len(self.lines)
        test = self.emit("cmp", f"fcmp {FAST} ogt float {self.scalar}, 5.000000e-01")
        self.lines.append(f"  br i1 {test}, label %if.then{number}, label %if.end{number}")
        self.place(f"if.then{number}")
        self.add_light()
        self.lines.append(f"  br label %if.end{number}")
        self.place(f"if.end{number}")
        self.vector = self.emit("sum.0", f"phi nsz {VECTOR} [ {self.vector}, %if.then{number} ], "
                                         f"[ {vector}, %{before} ]")
        self.index = self.emit("index.0", f"phi i32 [ {self.index}, %if.then{number} ], [ {index}, %{before} ]")

    def loop(self) -> None:
        before, number = self.block, len(self.lines)
        body = f"for.body{number}"
        self.lines.append(f"  br label %{body}")
        self.place(body)
        counter = self.emit("i.0", f"phi i32 [ 0, %{before} ], [ %inc{number}, %{body} ]")
        self.scalar = self.emit("fade.0", f"phi float [ {self.scalar}, %{before} ], [ %fade{number}, %{body} ]")
        self.shade()
        self.lines.append(f"  %fade{number} = fmul {FAST} float {self.scalar}, 7.500000e-01")
        self.lines.append(f"  %inc{number} = add nuw i32 {counter}, 1")
        done = self.emit("exitcond.not", f"icmp eq i32 %inc{number}, %count")
        self.lines.append(f"  br i1 {done}, label %for.end{number}, label %{body}")
        self.place(f"for.end{number}")


def generate(instructions: int, seed: int = 1) -> str:
    program = Program(seed)
    steps = [program.add_light, program.shade, program.share, program.branch, program.loop]
    while len(program.lines) < instructions * 1.06:  # labels are lines too
        program.read_particle()
        for step in program.random.choices(steps, k=3):
            step()
        program.write()
    return HEAD + "\n".join(program.lines) + "\n" + TAIL
