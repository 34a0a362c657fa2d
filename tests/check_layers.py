"""Checks that each folder of src/ includes only from those beneath it, and that hosts see only the public header."""

import re
import sys

from support import ROOT

HOSTS = ("cli", "web")


def main() -> int:
    declared = re.search(r"set\(layers (.+)\)", (ROOT / "src" / "CMakeLists.txt").read_text())
    assert declared
    layers = declared[1].split()
    faults = 0
    sources = [path for folder in [*layers, *HOSTS] for path in (ROOT / "src" / folder).rglob("*.[ch]")]
    for path in sorted(path for path in sources if "node_modules" not in path.parts):
        own = path.relative_to(ROOT / "src").parts[0]
        allowed = {"fray", own, *([] if own in HOSTS else layers[: layers.index(own)])}
        for folder in re.findall(r'#include "([^"/]+)/', path.read_text()):
            if folder not in allowed:
                print(f"{path.relative_to(ROOT)} may not include from {folder}/")
                faults += 1
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
