FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --bin belfry && cp target/release/belfry /belfry

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /belfry /usr/local/bin/
COPY LICENSE /usr/share/doc/belfry/
RUN useradd --uid 10001 --user-group --home-dir /data belfry \
    && install --directory --owner belfry --group belfry --mode 700 /data
USER 10001:10001
WORKDIR /data
ENV DATA_DIR=/data PORT=3001
VOLUME /data
EXPOSE 3001
HEALTHCHECK --timeout=15s --start-period=60s CMD belfry check "http://127.0.0.1:$PORT/healthz" || exit 1
ENTRYPOINT ["belfry"]
CMD ["serve"]
