import os
import shutil
import signal
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from core.settings import Settings
from engine.local.node import LocalNode

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts a background job with SIGINT ignored, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """The processes of one run share a local engine. The first that needs it starts it, and the run's end stops it."""
    if not hasattr(config, "workerinput"):
        home = os.environ["FORETYPE_TEST_NODE_HOME"] = tempfile.mkdtemp(prefix="foretype-test-")
        config.add_cleanup(lambda: shutil.rmtree(home))
        config.add_cleanup(lambda: LocalNode(Settings(home=home)).stop())
        # Short-lived JVMs are done sooner without their optimising compiler.
        os.environ.setdefault("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")


def pytest_make_parametrize_id(val, argname):
    """A gzip or zip holds the time at which it was made, and every process must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def no_settings_of_the_developer(tmp_path_factory):
    """No test may reach the developer's own engine or home."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("FORETYPE_") and not name.startswith(("FORETYPE_TEST_", "FORETYPE_CACHE")):
                patch.delenv(name)
        patch.setenv("FORETYPE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield
