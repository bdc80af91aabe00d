"""The OpenSearch node that Foretype runs when no engine is named.

It listens on loopback only, and keeps its data, port and password under the home. One file lock orders
all starts and stops. The recorded process id is believed only if that process runs from this folder.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from core.errors import ForetypeError
from core.settings import Settings
from engine.client import Engine
from engine.local import packages
from engine.refusals import EngineError

START_SECONDS = 180
STOP_SECONDS = 60
_SETTLING_SECONDS = 20

_LOGGING = """\
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%p][%c{1}] %m%n
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
"""
# OpenSearch refuses to run as root. In a user namespace it is someone else, with root's files readable.
AS_ANOTHER_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]


class _Record(BaseModel):
    format: int = 1
    cluster: str = Field(default_factory=lambda: f"foretype-{uuid.uuid4().hex[:12]}")
    port: int = 0
    pid: int | None = None
    password: str = ""

    @property
    def credentials(self) -> str:
        return f"foretype:{self.password}"


class LocalNode:
    """The one local engine of a home. Only those who can read the home can use it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.folder("engine").resolve()
        self._lock = FileLock(self._folder / "lock")
        self._record_file = self._folder / "node.json"
        self._log = self._folder / "engine.log"
        self._home_flag = f"-Dopensearch.path.home={self._folder}"

    def running(self) -> bool:
        return self._process(self._record()) is not None

    def start(self) -> str:
        """Start the node unless it runs, and return its URL, with the password, once it answers."""
        with self._lock:
            record = self._record()
            if not self._process(record):
                record.port = _free_port(record.port)
                record.password = record.password or secrets.token_hex(16)
                record.pid = self._launch(record)
                self._record_file.write_text(record.model_dump_json())
            elif not record.password:
                print(
                    "The local engine runs with no password. `foretype engine stop` mends that.",
                    file=sys.stderr,
                )
            return self._await_ready(record)

    def stop(self) -> bool:
        """Stop the node, and say whether it was running."""
        with self._lock:
            record = self._record()
            process = self._process(record)
            if not process:
                return False
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                deadline = time.monotonic() + STOP_SECONDS
                while process.status() != psutil.STATUS_ZOMBIE:
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.05)
            return True

    def _record(self) -> _Record:
        try:
            return _Record.model_validate_json(self._record_file.read_bytes())
        except (FileNotFoundError, ValidationError):
            return _Record()

    def _process(self, record: _Record) -> psutil.Process | None:
        with suppress(psutil.Error):
            if record.pid and self._home_flag in (process := psutil.Process(record.pid)).cmdline():
                return process
        return None

    def _launch(self, record: _Record) -> int:
        distribution = packages.opensearch_home(self._settings.cache)
        command = [
            str(packages.java(self._settings.cache)),
            *("-Xms512m", "-XX:MaxRAMPercentage=25", "-XX:+ExitOnOutOfMemoryError"),
            *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
            f"-javaagent:{distribution}/agent/opensearch-agent.jar",
            *("-Dlog4j2.disable.jmx=true", "-Dio.netty.noUnsafe=true", "-Djava.locale.providers=SPI,CLDR"),
            f"-Djava.io.tmpdir={self._folder}/tmp",
            f"-Dopensearch.path.conf={self._folder}/config",
            self._home_flag,
            *("-cp", f"{distribution}/lib/*", "org.opensearch.bootstrap.OpenSearch"),
        ]
        if os.geteuid() == 0:
            command = _runnable_by_root(command)
        self._lay_out(distribution, record)
        print("Starting the local engine. `foretype engine stop` ends it.", file=sys.stderr)
        # The shell exits at once, which leaves the node a child of no Foretype command.
        detach = ["sh", "-c", '"$@" >engine.log 2>&1 </dev/null & echo $!', "sh"]
        started = subprocess.run(
            detach + command, cwd=self._folder, start_new_session=True, capture_output=True, check=True
        )
        return int(started.stdout)

    def _lay_out(self, distribution: Path, record: _Record) -> None:
        for name in ("config", "data", "logs", "plugins", "tmp"):
            (self._folder / name).mkdir(exist_ok=True)
        # Completion needs no other module, and the node starts in half the time without them.
        shutil.rmtree(self._folder / "modules", ignore_errors=True)
        shutil.copytree(distribution / "modules/transport-netty4", self._folder / "modules/transport-netty4")
        guard = packages.plugin(self._settings.cache, Path(__file__).with_name("OwnerOnly.java"))
        shutil.copytree(guard, self._folder / "modules/owner-only")
        (self._folder / "config/log4j2.properties").write_text(_LOGGING)
        (self._folder / "config/opensearch.yml").write_text(
            f"cluster.name: {record.cluster}\n"
            "discovery.type: single-node\n"
            "network.host: 127.0.0.1\n"
            f"http.port: {record.port}\n"
            "transport.port: 0\n"
            f'foretype.credentials: "{record.credentials}"\n'
            # The default makes every index read-only on a laptop whose disk is 95% full.
            "cluster.routing.allocation.disk.threshold_enabled: false\n"
        )

    def _await_ready(self, record: _Record) -> str:
        url = f"http://{record.credentials}@127.0.0.1:{record.port}"
        engine = Engine(url, self._settings)
        deadline = time.monotonic() + START_SECONDS
        try:
            while time.monotonic() < deadline:
                with suppress(EngineError):
                    health = engine.request("GET", "/_cluster/health", timeout=5)
                    if health["cluster_name"] == record.cluster and self._has_recovered(record, health):
                        return url
                time.sleep(0.2)
                if not self._process(record):
                    break
        finally:
            engine.close()
        tail = "\n".join(self._log.read_text(errors="replace").splitlines()[-15:])
        raise ForetypeError(f"The local engine did not start. {self._log} ends:\n{tail}")

    def _has_recovered(self, record: _Record, health: dict[str, Any]) -> bool:
        """A shard that will never be assigned must not hold up every command."""
        process = self._process(record)
        is_settled = process and time.time() - process.create_time() > _SETTLING_SECONDS
        is_idle = not (health["initializing_shards"] or health["number_of_in_flight_fetch"])
        return health["status"] != "red" or bool(is_settled and is_idle and health["active_shards"])


def _runnable_by_root(command: list[str]) -> list[str]:
    if (
        shutil.which("unshare")
        and subprocess.run([*AS_ANOTHER_USER, "true"], capture_output=True).returncode == 0
    ):
        return AS_ANOTHER_USER + command
    # Containers often forbid user namespaces. Without its native library, the node cannot tell who runs it.
    return [command[0], "-Djna.nounpack=true", "-Djna.nosys=true", *command[1:]]


def _free_port(preferred: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        for port in [preferred] * 30 + [0]:  # A node that was just killed holds its port a moment longer.
            with suppress(OSError):
                probe.bind(("127.0.0.1", port))
                break
            time.sleep(0.1)
        return int(probe.getsockname()[1])
