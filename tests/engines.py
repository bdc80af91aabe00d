"""The engines that the integration suite can run on. Each yields the settings that reach it.

FORETYPE_TEST_ENGINE chooses: `elasticsearch:VERSION`, `opensearch:2.19.1` or `image:NAME`.
FORETYPE_TEST_ENGINE_URL names a running one instead. The default is the local engine.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
import trustme
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from core.settings import load_settings
from engine.client import Engine
from engine.local import packages
from engine.local.node import AS_ANOTHER_USER, LocalNode
from engine.refusals import EngineError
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
    yield {"URL": LocalNode(load_settings(home=os.environ["FORETYPE_TEST_NODE_HOME"])).start()}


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
    """With its security plug-in, as a user who has only the documented role."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packages, "OPENSEARCH_VERSION", version)
        patch.setattr(packages, "OPENSEARCH_SHA256", OPENSEARCH_SHA256[version])
        home = packages.opensearch_home(load_settings().cache)
    (home / "logs").mkdir(exist_ok=True)
    [archive] = maven.fetch("org.opensearch.plugin", "opensearch-security", f"{version}.0", "zip").glob(
        "*.zip"
    )
    shutil.unpack_archive(archive, plugin := home / "plugins/opensearch-security")
    # Version 2 needs the security manager, which Java 24 removed, so it gets the machine's default Java.
    java_home = os.environ.get("JAVA_HOME") or _default_java_home()
    port, password = free_port(), os.urandom(12).hex()
    hasher = ["-cp", f"{plugin}/*:{home}/lib/*", "org.opensearch.security.tools.Hasher", "-p", password]
    hashed = subprocess.check_output([f"{java_home}/bin/java", *hasher], text=True).split()[-1]
    with tempfile.TemporaryDirectory() as folder:
        config = shutil.copytree(home / "config", Path(folder, "config"))
        options = {"path.data": f"{folder}/data", "path.logs": folder} | _secured(config, hashed)
        variables = {"OPENSEARCH_JAVA_HOME": java_home, "OPENSEARCH_PATH_CONF": str(config)}
        url, user = (
            f"http://127.0.0.1:{port}",
            load_settings(engine_user="foretype", engine_password=password),
        )
        with (
            _running(home / "bin/opensearch", port, options, variables),
            closing(Engine(url, user)) as engine,
        ):
            _await(engine)
            yield {"URL": url, "USER": "foretype", "PASSWORD": password}


def _secured(config, password_hash):
    """Write the security plug-in's files, and return its options."""
    basic = {"http_enabled": True, "order": 0, "http_authenticator": {"type": "basic", "challenge": True}}
    files = {
        "config": {
            "config": {
                "dynamic": {"authc": {"basic": basic | {"authentication_backend": {"type": "intern"}}}}
            }
        },
        "internal_users": {"foretype": {"hash": password_hash, "opendistro_security_roles": ["foretype"]}},
        "roles": {"foretype": json.loads((ROOT / "deploy/role.opensearch.json").read_text())},
        **{name: {} for name in ("roles_mapping", "action_groups", "tenants", "nodes_dn", "whitelist")},
    }
    (config / "opensearch-security").mkdir()
    for name, content in files.items():
        meta = {"_meta": {"type": name.replace("_", ""), "config_version": 2}}
        (config / f"opensearch-security/{name}.yml").write_text(json.dumps(meta | content))
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    certificate = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(config / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(config / "node.pem")
    key = load_pem_private_key(certificate.private_key_pem.bytes(), None)
    (config / "node.key").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    paths = {"pemcert": "node.pem", "pemkey": "node.key", "pemtrustedcas": "ca.pem"}
    options = {f"plugins.security.ssl.transport.{name}_filepath": path for name, path in paths.items()}
    return options | {"plugins.security.allow_default_init_securityindex": "true"}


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
