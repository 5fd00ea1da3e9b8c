# The whole system with Prometheus and Grafana. See docs/containers.md.
name: countersign

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-countersign: &countersign
  <<: *confined
  image: countersign:local
  pull_policy: never
  init: true

x-settings: &settings
  COUNTERSIGN_HOST: 0.0.0.0
  COUNTERSIGN_PORT: '7420'
  COUNTERSIGN_DATA: /data
  COUNTERSIGN_PUBLIC_URL: ${COUNTERSIGN_PUBLIC_URL:-http://127.0.0.1:${COUNTERSIGN_PORT:-7420}}
  NATS_URL_FILE: /run/countersign/nats-url

x-service: &service
  <<: *countersign
  environment: *settings
  depends_on:
    tasks: { condition: service_healthy }
  healthcheck:
    test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:7420/readyz']
    interval: 3s
    start_period: 60s
  stop_grace_period: 30s

services:
  # Generates every password on the first start. Each container mounts only its own.
  secrets:
    <<: *countersign
    build: { context: ., dockerfile: deploy/Dockerfile }
    pull_policy: build
    restart: 'no'
    command:
      [
        deploy,
        secrets,
        /secrets,
        '--postgres=postgres:5432',
        '--nats=nats:4222',
        --nats-store=/data,
        --pools=default,
        '--orchestrators=${COUNTERSIGN_ORCHESTRATORS:-}',
        --forge,
      ]
    network_mode: none
    volumes:
      - postgres-secrets:/secrets/postgres
      - nats-secrets:/secrets/nats
      - migrate-secrets:/secrets/migrate
      - tasks-secrets:/secrets/tasks
      - verifier-secrets:/secrets/verifier-default
      - reconciler-secrets:/secrets/reconciler
      - escalation-secrets:/secrets/escalation
      - forge-secrets:/secrets/forge
      - grafana-secrets:/secrets/grafana

  postgres:
    <<: *confined
    image: postgres:17-alpine
    user: postgres
    tmpfs: [/tmp, '/var/run/postgresql:mode=1777']
    shm_size: 256m
    environment:
      POSTGRES_USER: countersign
      POSTGRES_DB: countersign
      POSTGRES_PASSWORD_FILE: /run/countersign/password
    volumes: ['postgres-secrets:/run/countersign:ro', 'postgres:/var/lib/postgresql/data']
    networks: [database]
    depends_on: &after-secrets
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=countersign]
      interval: 2s
      start_period: 60s

  nats:
    <<: *confined
    image: nats:2.11-alpine
    command: [--config=/run/countersign/nats.json]
    volumes: ['nats-secrets:/run/countersign:ro', 'nats:/data']
    networks: [default, verifiers]
    depends_on:
      # A new version may write new users or permissions, which NATS reads only when it starts.
      secrets: { condition: service_completed_successfully, restart: true }

  migrate:
    <<: *countersign
    restart: 'no'
    command: [migrate]
    environment:
      DATABASE_URL_FILE: /run/countersign/database-url
      COUNTERSIGN_TASKS_ROLE_PASSWORD_FILE: /run/countersign/tasks-password
      COUNTERSIGN_GRAFANA_ROLE_PASSWORD_FILE: /run/countersign/grafana-password
    volumes: ['migrate-secrets:/run/countersign:ro']
    networks: [database]
    depends_on:
      postgres: { condition: service_healthy }

  tasks:
    <<: *service
    command: [serve, tasks]
    environment:
      <<: *settings
      DATABASE_URL_FILE: /run/countersign/database-url
      COUNTERSIGN_ADMIN_TOKEN_FILE: /run/countersign/admin-token
      COUNTERSIGN_ISSUERS: ${COUNTERSIGN_ISSUERS:-}
    volumes: ['tasks-secrets:/run/countersign:ro', 'tasks:/data']
    ports: ['127.0.0.1:${COUNTERSIGN_PORT:-7420}:7420']
    networks: [default, database]
    depends_on:
      migrate: { condition: service_completed_successfully }
      nats: { condition: service_started }

  verifier:
    <<: *service
    command: [serve, verifier]
    environment:
      <<: *settings
      COUNTERSIGN_POOL: default
      COUNTERSIGN_OWN_SERVERS: nats:4222,prometheus:9090,127.0.0.1:7420
      COUNTERSIGN_ALLOW_HOSTS: ${COUNTERSIGN_ALLOW_HOSTS:-}
    # bubblewrap creates a user namespace, makes mounts in it and mounts a new /proc. It needs no capability for that.
    security_opt: ['no-new-privileges:true', seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    volumes: ['verifier-secrets:/run/countersign:ro', 'verifier:/data']
    networks: [verifiers]

  reconciler:
    <<: *service
    command: [serve, reconciler]
    # The signing key and the checkpoints, which Postgres's volume must not hold.
    volumes: ['reconciler-secrets:/run/countersign:ro', 'reconciler:/data']

  escalation:
    <<: *service
    command: [serve, escalation]
    environment:
      <<: *settings
      COUNTERSIGN_WEBHOOKS: ${COUNTERSIGN_WEBHOOKS:-}
    volumes: ['escalation-secrets:/run/countersign:ro', 'escalation:/data']

  # It runs only with COMPOSE_PROFILES=forge. Its port takes webhooks, and has no API.
  forge:
    <<: *service
    profiles: [forge]
    command: [serve, forge]
    environment:
      <<: *settings
      COUNTERSIGN_FORGES: ${COUNTERSIGN_FORGES:-}
      COUNTERSIGN_FORGE_EVERY: ${COUNTERSIGN_FORGE_EVERY:-}
    volumes: ['forge-secrets:/run/countersign:ro']
    ports: ['${COUNTERSIGN_FORGE_HOST:-127.0.0.1}:${COUNTERSIGN_FORGE_PORT:-7421}:7420']

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    networks: [default, verifiers]

  # Its Postgres data source logs in as countersign_grafana, with the password in /run/countersign/database-password.
  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/countersign/admin-password
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana-secrets:/run/countersign:ro
      - grafana:/var/lib/grafana
    ports: ['127.0.0.1:${GRAFANA_PORT:-3000}:3000']
    networks: [default, database]
    depends_on: *after-secrets

networks:
  database: { internal: true }
  verifiers:

volumes:
  postgres:
  nats:
  tasks:
  verifier:
  reconciler:
  escalation:
  prometheus:
  grafana:
  postgres-secrets:
  nats-secrets:
  migrate-secrets:
  tasks-secrets:
  verifier-secrets:
  reconciler-secrets:
  escalation-secrets:
  forge-secrets:
  grafana-secrets:
