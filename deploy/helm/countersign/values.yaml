image:
  # Build deploy/Dockerfile and push it to your own registry.
  repository: countersign
  # The chart's appVersion when empty.
  tag: ''
  pullSecrets: []

# The address that people use, for links in escalations and checks. The tasks Service's when empty.
publicUrl: ''

# A Secret of your own, instead of a generated one. docs/containers.md lists its keys.
# Needed with your own Postgres or NATS, and with tools that render the chart without a cluster, such as Argo CD.
existingSecret: ''

# Trusted OpenID Connect issuers: see docs/identity.md.
issuers:
  # A Secret whose key `issuers.json` lists them. Only tasks is given it.
  existingSecret: ''
  # The ports on which the network policy then lets tasks reach them. 6443 is a cluster's own API server.
  ports: [443, 6443]

# PEM certificates to trust besides the public ones, for your own Postgres, NATS and issuers.
caBundle: ''

# `env` takes further settings, as a container's env entries.
tasks:
  replicas: 2
  env: []
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }

reconciler:
  replicas: 1
  env: []
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }
  # The signing key and the checkpoints. Replicas on several nodes need ReadWriteMany.
  storage: { size: 1Gi, accessMode: ReadWriteOnce, className: '' }

escalation:
  replicas: 2
  env: []
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }

# Makes the verdict a check on pull requests. Webhooks go to /webhooks/NAME on its own Service.
forge:
  enabled: false
  # A Secret whose key `forges.json` lists the forges. No other pod is given it.
  existingSecret: ''
  replicas: 2
  env: []
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }

verifiers:
  # The sandbox needs more than the restricted level allows, so verifiers get a namespace of their own.
  # RELEASE_NAMESPACE-verifiers when empty.
  namespace: ''
  createNamespace: true
  # Each pool overrides any of `defaults`.
  pools:
    default: {}
  defaults:
    # An image built on Countersign's, with the toolchains that this pool's steps need.
    image: ''
    # Claims that one worker checks at once: those that need the sandbox, and those with only HTTP steps.
    concurrency: 2
    httpConcurrency: 512
    replicas: 1
    # Used when keda.enabled.
    maxReplicas: 10
    # How long a worker that is scaled away may take to finish its claims.
    drainSeconds: 120
    # Checkouts and caches.
    scratch: 30Gi
    # Private hosts, host:port or ranges that set-ups and makers' HTTP steps may reach, such as a registry in the cluster.
    allowHosts: []
    env: []
    volumes: []
    volumeMounts: []
    nodeSelector: {}
    tolerations: []
    runtimeClassName: ''
    resources:
      requests: { cpu: '1', memory: 2Gi }
      limits: { memory: 10Gi }

keda:
  # Scales each pool on its JetStream lag. KEDA must be installed.
  enabled: false
  namespace: keda

postgres:
  # Your own server. When empty, the chart brings a single small one for a trial.
  host: ''
  port: 5432
  database: countersign
  # Owns the schema. Only the migration job has its password.
  owner: countersign
  sslMode: verify-full
  trial:
    image: postgres:17-alpine
    storage: { size: 5Gi, className: '' }
    resources:
      requests: { cpu: 250m, memory: 256Mi }
      limits: { memory: 1Gi }

nats:
  # Your own server. When empty, the chart brings a single small one for a trial.
  host: ''
  port: 4222
  tls: true
  # 3 on a cluster.
  streamReplicas: 1
  # The trial server's orchestrators with a user of their own, and the projects that each hears: { shop-bot: [shop] }.
  orchestrators: {}
  # Where KEDA reads the lag.
  monitoringPort: 8222
  account: tasks
  trial:
    image: nats:2.11-alpine
    storage: { size: 5Gi, className: '' }
    resources:
      requests: { cpu: 100m, memory: 128Mi }
      limits: { memory: 1Gi }

networkPolicy:
  enabled: true
  # Who may call the API. Verifiers never may. When empty, every other namespace.
  apiFrom: []
  # Who may send webhooks to the forge service. When empty, every namespace but the verifiers'.
  webhooksFrom: []
  # Who may scrape /metrics, and read the trial Postgres's views.
  monitoringFrom:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }
  # Who else may reach the trial NATS, such as an orchestrator.
  natsFrom: []
  # Further egress rules for the services, such as one to a trace collector.
  extraEgress: []
  # Closed to steps, git, webhooks and calls to forges: cloud metadata services.
  closedRanges: [169.254.0.0/16]
