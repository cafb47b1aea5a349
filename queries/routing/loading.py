"""Gives the router that the settings ask for."""

from opora.queries.contracts.routing import Router
from opora.queries.routing.plugins import PluginRouter
from opora.queries.routing.router import IntentRouterV2
from opora.queries.routing.settings import RouterSettings


def load_router(settings: RouterSettings) -> Router:
    if settings.plugin is None:
        return IntentRouterV2(settings)
    return PluginRouter(settings.plugin, settings)
