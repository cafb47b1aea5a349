"""Prefect flows, schedules, the command line and settings: thin wrappers over the steps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opora.flows.prefect_flows import reindex, reroute

__all__ = ["reindex", "reroute"]


def __getattr__(name: str) -> object:
    # On demand, because the local engine must never import Prefect.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from opora.flows.scheduling.prefect_server import silence_telemetry

    silence_telemetry()
    from opora.flows import prefect_flows

    return getattr(prefect_flows, name)
