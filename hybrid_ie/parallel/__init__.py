"""Ordered, streaming execution of a job over batches, in local processes or on a Dask cluster.

A job is a picklable function from a batch to its output. It usually holds a model.
"""

from hybrid_ie.parallel.processes import get_cpu_count
from hybrid_ie.parallel.workers import SERIAL, Workers

__all__ = ["SERIAL", "Workers", "get_cpu_count"]
