"""Writes the sample characters' .blend files.

    blender --background --factory-startup --python characters/_generator/make.py [-- NAME ...]

Use Blender 3.4: a file opens in the version that saved it and in later ones, not in earlier ones.
"""

import sys
from pathlib import Path


def main() -> None:
    here = Path(__file__).resolve().parent
    # Blender does not put a script's folder on the path, and bytecode would litter the characters folder.
    sys.path.insert(0, str(here))
    sys.dont_write_bytecode = True
    from samples.characters import make_brawler, make_knight, make_shuriken, make_sprout

    samples = {
        "brawler": (make_brawler, here.parent),
        "sprout": (make_sprout, here.parent),
        "shuriken": (make_shuriken, here.parent),
        "knight": (make_knight, here.parents[1] / "examples" / "duel" / "characters"),
    }
    names = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    for name in names or samples:
        if name not in samples:
            sys.exit(f"There is no sample called {name}. They are {', '.join(samples)}.")
        make, folder = samples[name]
        make(folder / name / f"{name}.blend")


if __name__ == "__main__":
    main()
