from core.settings import Settings
from engine.client import Engine
from engine.local import LocalNode


def connect(settings: Settings) -> Engine:
    """The user's engine if one is named, and otherwise the local node, started if need be."""
    if settings.engine_url:
        return Engine(settings.engine_url.get_secret_value(), settings)
    return Engine(LocalNode(settings).start(), settings)
