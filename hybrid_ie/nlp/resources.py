"""Build resources from spaCy's English pipelines once, and keep them in the cache directory."""

import os
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from hybrid_ie.nlp.download import PIPELINE_DIRECTORY_VARIABLE, PipelinePackage, download_pipeline
from hybrid_ie.paths import get_cache_directory
from hybrid_ie.progress import Progress


def prepare_resource(
    name: str,
    package: PipelinePackage,
    build_resource: Callable[[Path, Path], object],
    progress: Progress,
) -> Path:
    """Return the subdirectory `name` of the cache directory, building it if it is missing.

    The directory is renamed into position when it is complete, so it is never seen partly built.

    Args:
        name: The name of the subdirectory.
        package: The pipeline to build it from, which is downloaded unless there is a local copy.
        build_resource: Called with the pipeline's directory and the directory to create.
        progress: The reporter of the download's progress.

    Raises:
        InputError: If the download fails.
    """
    resource_directory = get_cache_directory() / name
    if resource_directory.is_dir():
        return resource_directory
    with tempfile.TemporaryDirectory(dir=resource_directory.parent, prefix="partial-") as path:
        temporary_directory = Path(path)
        pipeline_directory = _find_local_pipeline(package)
        if pipeline_directory is None:
            pipeline_directory = download_pipeline(package, temporary_directory, progress)
        build_resource(pipeline_directory, temporary_directory / name)
        try:
            (temporary_directory / name).rename(resource_directory)
        except OSError:
            if not resource_directory.is_dir():  # Otherwise another process built it first.
                raise
    return resource_directory


def _find_local_pipeline(package: PipelinePackage) -> Path | None:
    """Search the directory that PIPELINE_DIRECTORY_VARIABLE names, then the installed package."""
    parent_directories = []
    if configured_directory := os.environ.get(PIPELINE_DIRECTORY_VARIABLE):
        parent_directories.append(Path(configured_directory))
    if (module_spec := find_spec(package.name)) and module_spec.origin:
        parent_directories.append(Path(module_spec.origin).parent)
    candidates = (parent / package.directory_name for parent in parent_directories)
    return next(filter(Path.is_dir, candidates), None)
