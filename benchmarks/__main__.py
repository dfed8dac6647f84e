"""Run the named benchmark sections, or all of them, and rewrite their tables in the manual."""

import argparse
import re
from pathlib import Path

from benchmarks.corpora import Corpora
from benchmarks.sections import SECTIONS

PAGE_PATH = Path(__file__).parent.parent / "docs/benchmarks.md"


def get_group(section: str) -> str:
    """Return the part of a section's name before the dot, such as "speed" for "speed.scale"."""
    return section.partition(".")[0]


def replace_section(page: str, section: str, markdown: str) -> str:
    """Return `page` with `markdown` between the comments `<!-- SECTION -->` and `<!-- end -->`.

    Raises:
        ValueError: If `page` lacks those comments.
    """
    match = re.search(rf"<!-- {re.escape(section)} -->\n(.*?)<!-- end -->", page, re.DOTALL)
    if not match:
        raise ValueError(
            f"{PAGE_PATH}: section {section!r} is missing. Add the lines <!-- {section} --> and "
            "<!-- end --> where its table belongs."
        )
    return f"{page[: match.start(1)]}{markdown}\n{page[match.end(1) :]}"


def main() -> None:
    """Run the sections that the command line selects, saving each table as soon as it is ready."""
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=__doc__, epilog=f"Sections: {' '.join(SECTIONS)}"
    )
    parser.add_argument("--data", type=Path, required=True, help="the directory of the corpora")
    parser.add_argument("only", nargs="*", help="sections (speed.scale) or groups of them (speed)")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"--data {arguments.data} is not a directory. Name the corpora's directory.")
    if unknown_names := set(arguments.only) - {*SECTIONS, *map(get_group, SECTIONS)}:
        parser.error(f"there is no section or group {min(unknown_names)!r}. --help lists them.")
    corpora = Corpora(arguments.data.resolve())
    for section, run_benchmark in SECTIONS.items():
        if not arguments.only or section in arguments.only or get_group(section) in arguments.only:
            markdown = run_benchmark(corpora)
            print(f"{section}\n{markdown}\n", flush=True)
            page = PAGE_PATH.read_text(encoding="utf-8")
            PAGE_PATH.write_text(replace_section(page, section, markdown), encoding="utf-8")


if __name__ == "__main__":
    main()
