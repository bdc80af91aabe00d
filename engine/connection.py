from core.settings import Settings
from engine.client import PATIENT, Engine
from engine.local.node import LocalNode


def connect(settings: Settings, timeout: float = PATIENT) -> Engine:
    """The user's engine if one is named, and otherwise the local engine, started if need be."""
    url = settings.engine_url.get_secret_value() if settings.engine_url else LocalNode(settings).start()
    return Engine(url, settings, timeout)
