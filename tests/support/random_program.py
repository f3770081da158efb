"""Prints a random C program without undefined behaviour, which prints a checksum for each of its functions.

usage: random_program.py SEED FUNCTIONS

It has what the optimiser works on: structs, arrays and vectors in memory, copies, pointers to locals,
arguments passed by value, constants to fold, and gotos that make loops with several entries.
"""
import random
import sys

PRELUDE = """
int printf(const char *, ...);
typedef unsigned u32;
typedef unsigned long long u64;
typedef u32 V __attribute__((ext_vector_type(4)));
typedef struct { u32 a; float f; } Pair;
typedef struct { unsigned char c; u32 a[3]; Pair p; unsigned short h; u64 w; } Big;
#define BITS(x) __builtin_bit_cast(u32, (float)(x))
static const u32 table[4] = {7, 0, 1u << 31, 12345};
static void bump(u32 *to, u32 by) { if (by & 1) { *to += by; return; } *to ^= by << 3; }
static void swap(u32 *a, u32 *b) { u32 t = *a; *a = *b; *b = t; }
static Pair flip(Pair p) { p.a = ~p.a; p.f = -p.f; return p; }
static Big spoil(Big b, u32 x) { b.a[1] += x; b.w *= 3; if (x & 2) return b; b.h++; return b; }
static u32 sum(const Big *b) { u32 s = b->c + b->h; for (int i = 0; i < 3; i++) s += b->a[i]; return s; }
"""
SCALARS = ["x", "y", "z", "t", "p.a", "q.a", "b.a[0]", "b.a[1]", "c.a[2]", "b.p.a", "n[1]", "n[3]", "kept"]
OTHERS = ["v.x", "v.w", "b.c", "c.h", "b.w", "c.w", "(*at)"]
CONSTANTS = [0, 0, 1, 1, 2, 3, 4, 8, 31, 255, 0x80000000, 0xFFFFFFFF, 0xFFFFFFFF, 123456789]
pick = random.choice


def real(depth):
    if depth <= 0:
        return pick(["0.0f", "-0.0f", "1.0f", "0.1f", "-2.5f",
                     f"(float)(int){value(0)}", f"(float){value(0)}"])
    return pick([f"({real(depth - 1)} {pick('+-*')} {real(depth - 1)})", f"(-({real(depth - 1)}))",
                 f"({real(depth - 1)} / {pick(['1.0f', '3.0f'])})", f"(float)((double){real(0)} * 0.3)"])


def condition(depth):
    relation = pick(["==", "!=", "<", "<=", ">", ">="])
    kind = random.randrange(6 if depth > 0 else 3)
    if kind < 2:
        cast = pick(["", "(int)"])
        return f"({cast}{value(depth - 1)} {relation} {cast}{value(depth - 1)})"
    if kind == 2:
        return f"({real(0)} {relation} {real(1)})"
    return f"(!{condition(depth - 1)})" if kind == 3 else (
        f"({condition(depth - 1)} {pick(['&&', '||'])} {condition(depth - 1)})")


def value(depth):
    if depth <= 0:
        return pick([f"{pick(CONSTANTS)}u", "k", "j", pick(SCALARS), f"(u32){pick(SCALARS + OTHERS)}"])
    a, b = value(depth - 1), value(random.randrange(depth))
    kind = random.randrange(12)
    if kind < 5:
        return f"({a} {pick('+-*&|^')} {b})"
    if kind == 5:
        return f"(u32)({pick(['', '(int)'])}{a} >> ({b} & 31))" if pick([0, 1]) else f"({a} << ({b} & 31))"
    if kind == 6:
        cast = pick(["", "(long long)(int)"])
        return f"(u32)({cast}{a} {pick('/%')} {cast}{pick([f'({b} | 1)', '8u', '1u', '3u'])})"
    if kind == 7:
        return f"({condition(depth - 1)} ? {a} : {b})"
    if kind == 8:
        return f"(u32){condition(depth - 1)}"
    if kind == 9:
        return f"(u32)({pick(['unsigned char', 'short', 'signed char', 'u64'])}){a}"
    return f"table[{a} & 3]" if kind == 10 else f"BITS({real(2)})"


def simple_statement(plain):
    if plain or random.random() < 0.5:
        return f"{pick(SCALARS + OTHERS[:-1])} {pick(['=', '+=', '^='])} {value(random.randrange(4))};"
    return pick([f"bump(&{pick(SCALARS)}, {value(1)});", f"swap(&{pick(SCALARS)}, &{pick(SCALARS)});",
                 "p = q;", "b.p = p;", "q = c.p;", "q = flip(p);", "b = c;", f"c = spoil(b, {value(0)});",
                 "t += sum(&b);", f"at = &{pick(SCALARS)};", f"*at += {value(1)};", f"p.f = {real(1)};",
                 f"n[{value(0)} & 3] = {value(1)};", "v = v.wzxy + v;", f"v[{value(0)} & 3] = x;",
                 "__builtin_memset(n, 0x5A, 8);", "__builtin_memmove(n + 1, n, 12);",
                 "__builtin_memcpy(b.a, n + 1, 8);", "__builtin_memcpy(&z, &p.f, 4);",
                 "__builtin_memcpy(&v, n, 16);", "{ u32 k = x, *p = &k, **q = &p; **q += 2; y ^= k; }"])


def statements(depth, labels, plain, in_loop=False):
    lines = []
    for _ in range(random.randrange(4)):
        kind = random.randrange(12) if depth else 0

        def inner(loop=in_loop):
            return "{ " + statements(depth - 1, labels, plain, loop) + " }"
        if kind < 5:
            lines.append(simple_statement(plain))
        elif kind < 7:
            lines.append(f"if {condition(1)} {inner()}" + pick(["", f" else {inner()}"]))
        elif kind == 7:
            lines.append(pick([f"while (--fuel > 0 && {condition(1)}) {inner(True)}",
                               f"do {inner(True)} while (--fuel > 0 && {condition(0)});"]))
        elif kind == 8:
            lines.append(f"switch ({value(1)} & 3) {{ case 0: case 2: {inner()} {pick(['break;', ''])}"
                         f" case 1: {inner()} break; default: {inner()} }}")
        elif kind == 9 and in_loop:
            lines.append(f"if {condition(0)} {pick(['break', 'continue'])};")
        elif labels:
            lines.append(f"if (--fuel > 0 && {condition(0)}) goto L{random.randrange(labels)};")
    return " ".join(lines)


def function(number):
    labels, plain = pick([0, 0, 2, 5]), random.random() < 0.2
    print(f"u32 f{number}(u32 x, u32 y) {{")
    print("  static u32 kept = 9; int fuel = 40; u32 z = 5, t = 0;")
    print(f"  u32 k = {pick(CONSTANTS)}u, j = {pick(CONSTANTS)}u;")
    print("  u32 n[4] = {1, 2, 3, 4}, *at = &z; Pair p = {x, 1.5f}, q = {0}; V v = {x, y, 3, 4};")
    print("  Big b = {1, {2, 3, 4}, {5, 6.0f}, 7, 8}, c = {0};")
    for label in range(max(labels, 3)):
        print(f"  L{label}:; {statements(3, labels, plain)}")
    print("  u32 h = BITS(p.f) + v.y + v.z;", *(f"h = h * 31 + (u32){name};" for name in SCALARS + OTHERS))
    print("  return h;\n}")


def main():
    random.seed(int(sys.argv[1]))
    count = int(sys.argv[2])
    print(PRELUDE)
    for number in range(count):
        function(number)
    print("u32 (*functions[])(u32, u32) = {", ", ".join(f"f{number}" for number in range(count)), "};")
    print(f"int main(void) {{ for (int i = 0; i < {count}; i++)")
    print('  printf("f%d %u\\n", i, functions[i](i * 2654435761u, i % 5)); }')


main()
