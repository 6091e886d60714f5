# The fixwright command, for CI systems other than GitHub Actions:
#
#   docker build -t fixwright .
#   docker run --rm --privileged -e ANTHROPIC_API_KEY -v "$PWD:/repo" --user "$(id -u):$(id -g)" fixwright run "PROMPT"
#
# The sandbox needs user namespaces, hence --privileged. Without it, pass `--sandbox off`.

# Any Debian or Ubuntu image with Python 3.11 to 3.14 will do, such as one that holds your toolchain.
ARG BASE=python:3.13-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*'

# base, bedrock or vertex
ARG LOCK=base
COPY action/locks/${LOCK}.txt /opt/source/lock.txt
RUN python3 -m venv /opt/fixwright \
    && /opt/fixwright/bin/pip install --no-cache-dir --no-deps --require-hashes --only-binary :all: -r /opt/source/lock.txt

COPY pyproject.toml README.md LICENSE /opt/source/
COPY src /opt/source/src
RUN /opt/fixwright/bin/pip install --no-cache-dir --no-deps /opt/source \
    && ln -s /opt/fixwright/bin/fixwright /usr/local/bin/fixwright

WORKDIR /repo
ENTRYPOINT ["/usr/local/bin/fixwright"]
CMD ["--help"]
