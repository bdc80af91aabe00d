"""A real nginx with deploy/nginx.conf, moved onto loopback ports and into a scratch folder."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.harness import HERE, free_address, running


@contextmanager
def nginx(upstream_url: str, rate: int = 1_000_000) -> Iterator[tuple[str, Path]]:
    """Yields its URL and its access log. `rate` is its limit of requests a second."""
    with tempfile.TemporaryDirectory(prefix="foretype-edge-") as name:
        folder, address = Path(name), free_address()
        folder.chmod(0o755)  # Under root, its workers run as nobody.
        site = (HERE.parent / "deploy/nginx.conf").read_text()
        for old, new in {
            "foretype:8000": upstream_url.removeprefix("http://"),
            "listen 8080": f"listen {address}",
            "/var/cache/nginx": name,
            "rate=200r/s": f"rate={rate}r/s",
            "/var/log/nginx": name,
        }.items():
            site = site.replace(old, new)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {name}/{kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; pid {name}/pid; events {{}} http {{ {temporary} {site} }}"
        )
        with running(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"], f"http://{address}/healthz"):
            yield f"http://{address}", folder / "access.log"
