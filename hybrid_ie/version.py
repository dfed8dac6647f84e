"""The package version, which the build, `--version` and each result's provenance read."""

VERSION = "0.2.0"
