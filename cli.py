"""Run the `hybrid-ie` program from a checkout: `python cli.py COMMAND`."""

from hybrid_ie.cli.main import main

if __name__ == "__main__":
    main()
