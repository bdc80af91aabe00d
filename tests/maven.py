"""Real servers from Maven Central, fetched by the machine's own Maven with its own settings."""

import subprocess

from core.settings import load_settings


def fetch(group, artifact, version, kind="jar"):
    """The folder that holds the artifact and what it needs."""
    folder = load_settings().cache / "maven" / f"{artifact}-{version}"
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pom.xml").write_text(f"""<project><modelVersion>4.0.0</modelVersion>
            <groupId>tests</groupId><artifactId>fetch</artifactId><version>1</version>
            <dependencies><dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>
            <version>{version}</version><type>{kind}</type></dependency></dependencies></project>""")
        copy = ["dependency:copy-dependencies", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", *copy], cwd=folder, check=True)
        (folder / "done").touch()
    return folder
