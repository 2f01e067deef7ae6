# A cluster on one machine. See docs/cluster.md.
name: typecase

x-typecase: &typecase
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  environment:
    PGPASSWORD: ${PGPASSWORD:?Choose a password for Postgres}
    TYPECASE_REDIS_PASSWORD: ${TYPECASE_REDIS_PASSWORD:?Choose a password for Redis}
    TYPECASE_VISION_KEY: ${TYPECASE_VISION_KEY:-}
    HF_TOKEN: ${HF_TOKEN:-}
  volumes:
    - home:/data/home
    - models:/data/models
    - ${TYPECASE_SOURCES:?Give the absolute path of the folder of your sources}:/data/sources:ro

x-worker: &worker
  <<: *typecase
  # A worker finishes its step before it stops.
  stop_grace_period: 10m
  # The UI makes the home and Dagster's tables.
  depends_on:
    ui: {condition: service_healthy}

services:
  postgres:
    image: postgres:15
    # Dagster opens a connection for each query, and each busy worker holds one more.
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    environment:
      POSTGRES_USER: typecase
      POSTGRES_PASSWORD: ${PGPASSWORD:?Choose a password for Postgres}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, typecase]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    # A run would wait for ever for a step that Redis had forgotten.
    command: [redis-server, --appendonly, "yes", --requirepass, "${TYPECASE_REDIS_PASSWORD:?Choose a password for Redis}"]
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${TYPECASE_REDIS_PASSWORD:?Choose a password for Redis}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 5s
      start_period: 1m

  ui:
    <<: *typecase
    command:
      - ui
      - --host=0.0.0.0
      - --set=cluster.postgres=postgresql://typecase@postgres:5432/typecase
      - --set=cluster.redis=redis://redis:6379/0
    # The UI has no login.
    ports:
      - 127.0.0.1:3000:3000
    stop_grace_period: 1m
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 3000))"]
      interval: 10s
      start_period: 5m

  worker:
    <<: *worker
    command: [worker, --queue=cpu, "--workers=${TYPECASE_WORKER_CORES:-2}"]
    deploy:
      replicas: 2

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: [worker, --queue=gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, device_ids: ["${TYPECASE_WORKER_GPU:-0}"], capabilities: [gpu]}

  vllm:
    image: vllm/vllm-openai:v0.11.0
    profiles: [vllm]
    command:
      - --model=rednote-hilab/dots.mocr
      - --served-model-name=model
      - --chat-template-content-format=string
      - --trust-remote-code
    restart: unless-stopped
    shm_size: 8gb
    environment:
      VLLM_API_KEY: ${TYPECASE_VISION_KEY:-}
      VLLM_NO_USAGE_STATS: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
      HF_TOKEN: ${HF_TOKEN:-}
    volumes:
      - vllm:/root/.cache/huggingface
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, device_ids: ["${TYPECASE_VLLM_GPU:-0}"], capabilities: [gpu]}

volumes:
  home:
  models:
  postgres:
  redis:
  vllm:
