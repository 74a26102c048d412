FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked && strip target/release/snakepit \
    && deploy/root.sh target/release/snakepit /image && mkdir /volume

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /volume /data
USER 65532:65532
ENV SNAKEPIT_LISTEN=0.0.0.0:50051 SNAKEPIT_DATA=/data
VOLUME /data
EXPOSE 50051
ENTRYPOINT ["/snakepit"]
