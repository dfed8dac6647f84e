"""The `init` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import hybrid_ie
from hybrid_ie.cli.messages import print_message


def init(directory: Annotated[Path, Argument(help="The project directory to create.")]) -> None:
    """Create a sample project, with a commented scenario and articles."""
    hybrid_ie.init(directory)
    print_message(
        f"Wrote a scenario and sample articles to {directory}. In that directory, run:\n"
        "  hybrid-ie bootstrap articles --scenario scenario.toml -o my.patterns\n"
        "  hybrid-ie extract new --patterns my.patterns\n"
        "Then replace the articles with yours, and edit scenario.toml for your event types."
    )
