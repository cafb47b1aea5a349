"""The public face: `Assistant`, the Prefect flows, schedules, the command line and settings."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opora.flows.api import Assistant, Lines, Reply
    from opora.flows.prefect_flows import reindex, reroute

__all__ = ["Assistant", "Lines", "Reply", "reindex", "reroute"]
_FLOWS = ("reindex", "reroute")


def __getattr__(name: str) -> object:
    # On demand, because every command starts here, and most must never import Prefect.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name not in _FLOWS:
        from opora.flows import api

        return getattr(api, name)

    from opora.flows.scheduling.prefect_server import silence_telemetry

    silence_telemetry()
    from opora.flows import prefect_flows

    return getattr(prefect_flows, name)
