"""Writes the sample characters' .blend files.

    blender --background --factory-startup --python characters/_generator/make.py

Use Blender 3.4: a file opens in the version that saved it and in later ones, not in earlier ones.
"""

import sys
from pathlib import Path


def main() -> None:
    here = Path(__file__).resolve().parent
    # Blender does not put a script's folder on the path, and bytecode would litter the characters folder.
    sys.path.insert(0, str(here))
    sys.dont_write_bytecode = True
    from samples.characters import make_brawler, make_sprout

    make_brawler(here.parent / "brawler" / "brawler.blend")
    make_sprout(here.parent / "sprout" / "sprout.blend")


if __name__ == "__main__":
    main()
