"""Scoring on a Dask cluster: many titles at once, and long ones in pieces."""

from ._cluster import Cluster, Outcome
from ._manifest import read_manifest
from ._plan import Title

__all__ = ["Cluster", "Outcome", "Title", "read_manifest"]
