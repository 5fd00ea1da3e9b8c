{{- if not .Values.existingSecret }}
{{- if or .Values.postgres.host .Values.nats.host }}
{{- fail "With your own Postgres or NATS, set existingSecret to a Secret that holds their passwords (see docs/containers.md)." }}
{{- end }}
{{- $name := include "countersign.name" . }}
{{- $poolKeys := list }}
{{- range $pool, $_ := .Values.verifiers.pools }}
{{- $poolKeys = append $poolKeys (printf "nats-verifier-%s" $pool) }}
{{- end }}
{{- $fresh := dict "admin-token" (printf "cst_%s" (randAlphaNum 43) | b64enc) }}
{{- range concat $poolKeys (list "receipt-secret" "postgres-owner" "postgres-tasks" "postgres-grafana" "nats-orchestrator") }}
{{- $_ := set $fresh . (randAlphaNum 40 | b64enc) }}
{{- end }}
{{- range include "countersign.services" . | splitList " " }}
{{- $_ := set $fresh (printf "nats-%s" .) (randAlphaNum 40 | b64enc) }}
{{- end }}
{{- range $orchestrator, $projects := .Values.nats.orchestrators }}
{{- $_ := set $fresh (printf "nats-orchestrator-%s" $orchestrator) (randAlphaNum 40 | b64enc) }}
{{- end }}
{{- /* An upgrade keeps what is there. */}}
{{- $data := merge (dig "data" dict (lookup "v1" "Secret" .Release.Namespace $name)) $fresh }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  # The volumes outlive the release, and are of no use without it.
  annotations: { helm.sh/resource-policy: keep }
data: {{ toJson $data }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ include "countersign.verifierNamespace" . | quote }}
data:
  {{- range $poolKeys }}
  {{ . }}: {{ get $data . }}
  {{- end }}
{{- end }}
