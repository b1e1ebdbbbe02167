# One server and one worker on PostgreSQL and Redis. Set POSTGRES_PASSWORD to letters and digits.
name: relay

x-relay: &relay
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    RELAY_URL: ${RELAY_URL:-}
    DATABASE_URL: postgres://relay:${POSTGRES_PASSWORD:?}@database/relay
    CELERY_BROKER_URL: redis://broker/0
  volumes: [home:/data] # Shared, so that both have the same keys.
  depends_on:
    database: { condition: service_healthy }
    broker: { condition: service_started }
  init: true
  restart: unless-stopped
  stop_grace_period: 35s

services:
  web:
    <<: *relay
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *relay
    command: [worker]
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: relay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, relay]
      interval: 2s
      retries: 30
    restart: unless-stopped
  broker:
    image: redis:7
    command: [redis-server, --save, ""]
    restart: unless-stopped

volumes:
  home:
  database:
