# From the repository's root:
#   docker build -f docker/Dockerfile -t bilayer:0.1.0 .
#   docker build -f docker/Dockerfile -t bilayer:0.1.0-cuda --build-arg DEVICE=cuda .
ARG DEVICE=cpu

FROM ghcr.io/prefix-dev/pixi:0.69.0 AS libraries
ARG DEVICE
WORKDIR /src
COPY pixi.toml ./
COPY docker/install-libraries docker/
RUN pixi run --environment image-tools docker/install-libraries "$DEVICE" /out/libraries

FROM libraries AS programs
ARG DEVICE
COPY . .
RUN pixi run --environment image-tools docker/install-programs "$DEVICE" /out/libraries /out/programs

FROM docker.io/library/debian:13-slim
ARG DEVICE
LABEL org.opencontainers.image.title="Bilayer" \
      org.opencontainers.image.description="Membrane protein types from PSSMs and sequences"
# Two layers, so that a change to the code or the model leaves the large one alone.
COPY --from=libraries /out/libraries /opt/bilayer
COPY --from=programs /out/programs /opt/bilayer
# The server refuses to listen like this until it is given a certificate or BILAYER_PLAINTEXT=true.
ENV PATH=/opt/bilayer/bin:$PATH \
    BILAYER_DEVICE=$DEVICE \
    BILAYER_LISTEN=0.0.0.0:50051 \
    BILAYER_HEALTH_LISTEN=0.0.0.0:50052 \
    BILAYER_METRICS_LISTEN=0.0.0.0:9464 \
    GRPC_DEFAULT_SSL_ROOTS_FILE_PATH=/opt/bilayer/share/cacert.pem
# The GPU's driver comes from the host. Some clusters mount it in /usr/local/nvidia.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 65532:65532
EXPOSE 50051 50052 9464
ENTRYPOINT ["bilayer-server"]
