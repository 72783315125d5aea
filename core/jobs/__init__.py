"""Fits and analyses, run in worker processes.

`Fits` turns a request into a `Call`. The `Scheduler` makes one `Job` of all equal calls, and gives it to the
`WorkerPool` for its kind and size. There a `Runner` takes it to a process or to Dask, where `worker.py` runs it.
"""

from .fits import MAX_SECONDS, PATIENCE_SECONDS, Analysis, Busy, Fit, Fits
from .worker import Call

__all__ = ["MAX_SECONDS", "PATIENCE_SECONDS", "Analysis", "Busy", "Call", "Fit", "Fits"]
