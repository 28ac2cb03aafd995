FROM rust:1.95-bookworm AS build
WORKDIR /source
# .dockerignore lists what this copies.
COPY . .
# The cache spares later builds the dependencies. Cargo goes by file times, so `touch` makes sure that it compiles this
# copy of the source.
RUN --mount=type=cache,target=/source/target --mount=type=cache,target=/usr/local/cargo/registry \
    touch src/lib.rs && cargo build --release --locked && cp target/release/hyperplain /usr/local/bin/

FROM debian:bookworm-slim
# The roots against which a database's certificate is checked.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN useradd --system --uid 10001 --no-create-home hyperplain && install --directory --owner hyperplain /data
COPY --from=build /usr/local/bin/hyperplain /usr/local/bin/
USER 10001
# The port is open to the container's network, so the server asks for HYPERPLAIN_API_KEY.
ENV HYPERPLAIN_LISTEN=0.0.0.0:8080 HYPERPLAIN_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s CMD ["hyperplain", "health"]
ENTRYPOINT ["hyperplain"]
