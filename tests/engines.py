"""The engines that the integration suite can run on. Each yields the settings that reach it.

FORETYPE_TEST_ENGINE chooses: `elasticsearch:VERSION`, `opensearch:2.19.1` or `image:NAME`.
FORETYPE_TEST_ENGINE_URL names a running one instead. The default is the local node.
"""

import os
import re
import subprocess
import tempfile
import zipfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
import trustme

from core.settings import load_settings
from engine.client import Engine, EngineError
from engine.local import packages
from engine.local.node import AS_ANOTHER_USER, LocalNode
from tests import maven
from tests.support import ROOT, eventually, free_port

OPENSEARCH_SHA256 = {"2.19.1": "1eb67e52f08aef5c1c7f903edd46eb771a24cdc98051d91ae9821ab5a6c7cb3a"}


@contextmanager
def chosen():
    given = "FORETYPE_TEST_ENGINE_"
    if variables := {
        name.removeprefix(given): value for name, value in os.environ.items() if name.startswith(given)
    }:
        yield variables
        return
    kind, _, version = os.environ.get("FORETYPE_TEST_ENGINE", "local").partition(":")
    start = {
        "local": _local,
        "elasticsearch": _elasticsearch,
        "opensearch": _opensearch,
        "image": _container,
    }[kind]
    with start(version) as variables:
        yield variables


@contextmanager
def _local(_):
    node = LocalNode(load_settings())
    try:
        yield {"URL": node.start()}
    finally:
        node.stop()


@contextmanager
def _elasticsearch(version):
    """With TLS, as a user who has only the documented privileges.

    This build cannot make an API key: its security index needs an analysis module that it lacks.
    """
    [archive] = maven.fetch(
        "org.elasticsearch.distribution.integ-test-zip", "elasticsearch", version, "zip"
    ).glob("elasticsearch-*.zip")
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder)
        home, port, authority = Path(folder, f"elasticsearch-{version}"), free_port(), trustme.CA()
        for program in (home / "bin").iterdir():
            program.chmod(0o755)
        authority.cert_pem.write_to_path(home / "config/ca.pem")
        certificate = authority.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(home / "config/node.pem")
        certificate.private_key_pem.write_to_path(home / "config/node.key")
        java = {"ES_JAVA_HOME": str(_java_home()), "ES_JAVA_OPTS": "-Xms1g -Xmx1g"}
        password = os.urandom(12).hex()
        (home / "config/roles.yml").write_text(
            f"foretype: {(ROOT / 'deploy/role.json').read_text()}".replace("\n", "")
        )
        add_user = [home / "bin/elasticsearch-users", "useradd", "foretype", "-p", password, "-r", "foretype"]
        subprocess.run(add_user, env=os.environ | java, check=True)
        tls = {"enabled": "true", "certificate": "node.pem", "key": "node.key"}
        options = {"xpack.security.enabled": "true"} | {
            f"xpack.security.http.ssl.{k}": v for k, v in tls.items()
        }
        url, ca_file = f"https://127.0.0.1:{port}", home / "config/ca.pem"
        owner = load_settings(engine_user="foretype", engine_password=password, engine_ca_file=ca_file)
        with _running(home / "bin/elasticsearch", port, options, java), closing(Engine(url, owner)) as engine:
            _await(engine)
            yield {"URL": url, "CA_FILE": str(ca_file), "USER": "foretype", "PASSWORD": password}


@contextmanager
def _opensearch(version):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packages, "OPENSEARCH_VERSION", version)
        patch.setattr(packages, "OPENSEARCH_SHA256", OPENSEARCH_SHA256[version])
        home = packages.opensearch_home(load_settings().cache)
    (home / "plugins").mkdir(exist_ok=True)
    (home / "logs").mkdir(exist_ok=True)
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"path.data": folder, "path.logs": folder}
        # Version 2 needs the security manager, which Java 24 removed, so it gets the machine's default Java.
        java = {"OPENSEARCH_JAVA_HOME": os.environ.get("JAVA_HOME") or _default_java_home()}
        url = f"http://127.0.0.1:{port}"
        with (
            _running(home / "bin/opensearch", port, options, java),
            closing(Engine(url, load_settings())) as engine,
        ):
            _await(engine)
            yield {"URL": url}


@contextmanager
def _container(image):
    from testcontainers.core.container import DockerContainer

    container = DockerContainer(image).with_env("discovery.type", "single-node")
    container.with_env("cluster.routing.allocation.disk.threshold_enabled", "false")
    if "opensearch" in image:
        container.with_env("DISABLE_SECURITY_PLUGIN", "true").with_env("DISABLE_INSTALL_DEMO_CONFIG", "true")
    else:
        container.with_env("xpack.security.enabled", "false").with_env("ES_JAVA_OPTS", "-Xms1g -Xmx1g")
    port = free_port()
    container.ports["9200/tcp"] = ("127.0.0.1", port)  # `with_bind_ports` would listen on every address.
    with container:
        with closing(Engine(url := f"http://127.0.0.1:{port}", load_settings())) as engine:
            _await(engine)
        yield {"URL": url}


@contextmanager
def _running(program, port, options, variables):
    options |= {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": 0,
    }
    options |= {"cluster.routing.allocation.disk.threshold_enabled": "false", "logger.level": "warn"}
    command = [
        *AS_ANOTHER_USER * (os.geteuid() == 0),
        program,
        *(f"-E{name}={value}" for name, value in options.items()),
    ]
    with subprocess.Popen(command, env=os.environ | variables) as server:
        try:
            yield
        finally:
            server.terminate()


def _await(engine):
    def healthy():
        with suppress(EngineError):
            return engine.request("GET", "/_cluster/health?wait_for_status=yellow", timeout=5)

    eventually(healthy, 180)


def _java_home():
    return packages.java(load_settings().cache).resolve().parent.parent


def _default_java_home():
    properties = subprocess.run(
        ["java", "-XshowSettings:properties", "-version"], capture_output=True, text=True
    )
    return re.search(r"java\.home = (.*)", properties.stderr)[1]
