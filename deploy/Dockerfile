# From the repository's root: docker build -f deploy/Dockerfile -t foretype .
# The builder has a C compiler, for the inner loops of the search and for gunicorn's HTTP parser.
ARG BUILDER=python:3.11
ARG BASE=python:3.11-slim
FROM ${BUILDER} AS build
COPY . /source
# As constraints, the developers' pins install nothing. They also cover the extras.
RUN python -m venv /opt/foretype \
 && /opt/foretype/bin/pip install --no-cache-dir --constraint /source/requirements-dev.txt "/source[aws,kafka,redis]"

FROM ${BASE}
COPY --from=build /opt/foretype /opt/foretype
RUN useradd --uid 10001 --create-home --home-dir /var/lib/foretype foretype
USER 10001
WORKDIR /var/lib/foretype
ENV PATH=/opt/foretype/bin:$PATH FORETYPE_HOME=/var/lib/foretype FORETYPE_BIND=0.0.0.0:8000
# The disk copies, from which a node restarts during an outage of the engine.
VOLUME /var/lib/foretype
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz', timeout=2)"]
ENTRYPOINT ["foretype"]
CMD ["serve"]
