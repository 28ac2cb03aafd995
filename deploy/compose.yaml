# Two replicas that serve, two that train, their database, and a proxy on 127.0.0.1:8080. See docs/fleet.md.
name: hyperplain

x-replica: &replica
  build: ..
  restart: unless-stopped
  read_only: true
  depends_on:
    database:
      condition: service_healthy

x-environment: &environment
  HYPERPLAIN_API_KEY: ${HYPERPLAIN_API_KEY:?make one with openssl rand -hex 32}
  HYPERPLAIN_DATABASE_URL: postgres://hyperplain@database/hyperplain
  PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hyperplain
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hyperplain]
      interval: 2s
      retries: 30

  serving:
    <<: *replica
    environment:
      <<: *environment
      HYPERPLAIN_WORKERS: "0"
      HYPERPLAIN_MAX_BODY_MB: "256"
      HYPERPLAIN_MAX_UPLOADS: "2"
      # Submitted jobs are checked against this limit, so it must match the training replicas'.
      HYPERPLAIN_JOB_MEMORY_MB: "1500"
    deploy:
      replicas: 2
      resources:
        limits:
          memory: 4g

  training:
    <<: *replica
    environment:
      <<: *environment
      HYPERPLAIN_WORKERS: "2"
      HYPERPLAIN_JOB_MEMORY_MB: "1500"
    deploy:
      replicas: 2
      resources:
        limits:
          memory: 4g

  proxy:
    image: nginx:1.28
    restart: unless-stopped
    depends_on: [serving]
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro

volumes:
  database:
