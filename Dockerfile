FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock build.rs ./
# CBC takes minutes to compile, so the dependencies get a layer that a change to the source keeps.
RUN mkdir src && touch src/lib.rs && cargo build --release --locked && rm -r src
COPY migrations migrations
COPY console console
COPY src src
RUN touch src/lib.rs && cargo build --release --locked

FROM debian:bookworm-slim
# The roots against which a database's certificate is checked.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN useradd --system --uid 10001 --no-create-home hyperplain && install --directory --owner hyperplain /data
COPY --from=build /source/target/release/hyperplain /usr/local/bin/
USER 10001
# The port is open to the container's network, so the server asks for HYPERPLAIN_API_KEY.
ENV HYPERPLAIN_LISTEN=0.0.0.0:8080 HYPERPLAIN_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s CMD ["hyperplain", "health"]
ENTRYPOINT ["hyperplain"]
