# From the repository's root:
#   docker build -f k8s/Dockerfile -t redraft:0.1.0 .
#   docker build -f k8s/Dockerfile -t redraft:0.1.0-cuda --build-arg VARIANT=cuda .
ARG VARIANT=cpu
ARG BASE=python:3.11.13-slim-bookworm

FROM ${BASE} AS cpu
ENV PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu

# PyTorch's default wheels bring their own CUDA libraries. The node's runtime adds the driver.
FROM ${BASE} AS cuda

FROM ${VARIANT} AS installed
COPY . /source
RUN sh /source/k8s/install.sh /opt/redraft

FROM ${BASE}
# KubeRay's own commands in the pods use bash, grep and wget.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home redraft \
    && echo 'PATH=/opt/redraft/bin:$PATH' > /etc/profile.d/redraft.sh
COPY --from=installed /opt/redraft /opt/redraft
ENV PATH=/opt/redraft/bin:$PATH RAY_USAGE_STATS_ENABLED=0
USER 1000:1000
WORKDIR /home/redraft
CMD ["redraft", "--help"]
