# The rules use no label that a scrape configuration adds but `instance`, so they work with any discovery.
groups:
  - name: countersign
    rules:
      - alert: CountersignRecordBroken
        expr: min(countersign_chain_sound) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The log does not match its hashes or its signed checkpoints. Run `countersign audit verify`.

      # Not every installation has a forge, so that service is missed only for an hour after it was last seen.
      - alert: CountersignServiceMissing
        expr: >-
          label_replace(absent(countersign_log_position), "service", "tasks", "", "")
          or label_replace(absent(countersign_chain_sound), "service", "reconciler", "", "")
          or label_replace(absent(countersign_escalation_open_notices), "service", "escalation", "", "")
          or label_replace(
            absent(countersign_forge_failing) and on () count(last_over_time(countersign_forge_failing[1h])),
            "service", "forge", "", "")
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.service }} is being scraped.

      - alert: CountersignNotAnchoring
        expr: max(countersign_log_position offset 5m) > max(countersign_anchored_position)
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Events older than five minutes have no signed checkpoint. Read the reconciler's log.

      - alert: CountersignRelayBehind
        expr: max(countersign_relay_lag_events) > 1000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Events are stored and are not reaching NATS.

      - alert: CountersignCallsFailing
        expr: >-
          sum(rate(countersign_calls_total{code=~"E_INTERNAL|E_UNAVAILABLE"}[5m]))
          / sum(rate(countersign_calls_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 5% of calls fail on Countersign's side. Check Postgres and the log of tasks.

      - alert: CountersignPoolWithoutWorkers
        expr: >-
          max by (pool) (countersign_pool_queued_claims) > 0
          and max by (pool) (countersign_pool_workers + countersign_pool_running_claims) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Claims wait in the pool {{ $labels.pool }}, which has no worker.

      - alert: CountersignPoolBacklog
        expr: max by (pool) (countersign_pool_queued_claims) > 100
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The pool {{ $labels.pool }} is not keeping up. Add workers.

      - alert: CountersignSandboxBroken
        expr: countersign_verifier_sandbox_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The sandbox of {{ $labels.instance }} fails its self-test, so it runs no command.

      - alert: CountersignRunsInconclusive
        expr: >-
          sum by (pool) (rate(countersign_verifier_runs_total{outcome="inconclusive"}[10m]))
          / sum by (pool) (rate(countersign_verifier_runs_total[10m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The pool {{ $labels.pool }} cannot check over a quarter of its claims.

      - alert: CountersignNoticeReachesNobody
        expr: max by (kind) (countersign_escalation_unrouted_notices) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A notice ({{ $labels.kind }}) is unacknowledged and has nobody left to go to. Open the inbox as an admin.

      - alert: CountersignWebhookFailing
        expr: max(countersign_escalation_failed_deliveries) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A webhook has not taken a notice. `GET /v1/failed-deliveries` says which.

      - alert: CountersignForgeFailing
        expr: max by (repository) (countersign_forge_failing) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Pull requests of {{ $labels.repository }} are not getting their checks. The forge service logs why.

      - alert: CountersignLoopFailing
        expr: sum by (loop) (increase(countersign_loop_failures_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The background loop {{ $labels.loop }} keeps failing. Its service logs why.
