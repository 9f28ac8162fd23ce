"""Event reconstruction on GPUs and CPUs.

    result = recoflow.run("cms-pixel-hlt", "events.root", geometry="geometry")
    result["tracks"], result.metrics["efficiency"]

The manual is in share/doc/recoflow within this package; start with python.md.
"""

from recoflow._calls import RecoflowWarning
from recoflow._commands import Difference, Report, Tuning, diff, report, scan, tune
from recoflow._convert import convert
from recoflow._gpu_tables import GpuTables
from recoflow._library import PKG_CONFIG_PATH, Error, library
from recoflow._pipeline import Pipeline, run
from recoflow._result import Result
from recoflow._stored import Database, open

__version__: str = library.rf_version().decode()
__all__ = [
    "PKG_CONFIG_PATH",
    "Database",
    "Difference",
    "Error",
    "GpuTables",
    "Pipeline",
    "RecoflowWarning",
    "Report",
    "Result",
    "Tuning",
    "convert",
    "diff",
    "open",
    "report",
    "run",
    "scan",
    "tune",
]
