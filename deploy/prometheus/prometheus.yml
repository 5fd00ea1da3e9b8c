# For docker-compose.yml. Each name resolves to every replica of its service, and `forge` to none unless its profile is on.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: countersign
    dns_sd_configs:
      - { names: [tasks, verifier, reconciler, escalation, forge], type: A, port: 7420 }
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: service }
