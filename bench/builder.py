"""Times the builder API on pixel shaders of growing size, with packing, validation and signing."""
from timing import BUILD, duration, output_of, peak_megabytes, print_table


def main() -> None:
    rows = []
    previous = 0.0
    for instructions in (200, 2000, 20000, 200000):
        command = [str(BUILD / "bench/bench_builder"), str(instructions)]
        seconds, size = (float(word) for word in output_of(command).split())
        rows.append([instructions, f"{size / 1e3:.0f} KB", duration(seconds),
                     f"{peak_megabytes(command):.0f} MB", f"{seconds / previous:.1f}" if previous else ""])
        previous = seconds
    print_table("builder", ["Instructions", "Container", "Time", "Memory", "Growth"], rows)


if __name__ == "__main__":
    main()
