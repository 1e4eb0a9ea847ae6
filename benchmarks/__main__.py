"""Run the benchmarks and print one table: ``python -m benchmarks [AREA ...]``."""

import argparse
from importlib import import_module
from pkgutil import iter_modules

import benchmarks

AREAS = [m.name for m in iter_modules(benchmarks.__path__) if m.name[0] != "_"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS, help=", ".join(AREAS))
    print(f"{'measure':<72} {'ratio':>7} {'target':>8} {'':6} detail")
    for area in parser.parse_args().areas:
        print(f"-- {area}")
        for ratio in import_module(f"benchmarks.{area}").run():
            verdict = "MISSED" if ratio.missed else ""
            print(
                f"{ratio.name:<72} {ratio.value:>7.2f} {ratio.target:>8} {verdict:6} "
                f"{ratio.detail}",
                flush=True,
            )


if __name__ == "__main__":
    main()
