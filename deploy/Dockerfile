# One image for the services, the migration and the CLI. Build it from the repository's top:
#   docker build -f deploy/Dockerfile -t countersign .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# Node and pytest come with the image. A pool that needs other toolchains builds its own on top of this one.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git openssh-client python3-pytest python3-venv \
  && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the folder that it is first mounted on.
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home countersign \
  && for folder in postgres nats migrate tasks verifier-default reconciler escalation forge grafana; do \
    install -d -o 10001 -g 10001 "/secrets/$folder"; done \
  && install -d -o 10001 -g 10001 /data \
  && ln -s /opt/countersign/dist/countersign.js /usr/local/bin/countersign
COPY --from=build /source/package.json /opt/countersign/
COPY --from=build /source/node_modules /opt/countersign/node_modules
COPY --from=build /source/dist /opt/countersign/dist
RUN chmod +x /opt/countersign/dist/countersign.js

ENV NODE_ENV=production
USER 10001:10001
WORKDIR /data
EXPOSE 7420
ENTRYPOINT ["countersign"]
CMD ["--help"]
