"""Scoring on a Dask cluster: many titles at once, and long ones in pieces."""

from ._cluster import Cluster
from ._manifest import read_manifest
from ._plan import Title
from ._schedule import Outcome

__all__ = ["Cluster", "Outcome", "Title", "read_manifest"]
