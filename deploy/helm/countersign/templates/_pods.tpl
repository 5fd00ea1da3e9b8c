{{/* The pod's half of the restricted level. Takes the root and a user id. */}}
{{- define "countersign.podSecurity" -}}
automountServiceAccountToken: false
{{- /* A Service named countersign would otherwise set COUNTERSIGN_PORT. */}}
enableServiceLinks: false
imagePullSecrets: {{ toJson (index . 0).Values.image.pullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ index . 1 }}
  runAsGroup: {{ index . 1 }}
  fsGroup: {{ index . 1 }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "countersign.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes the root, a variable and a key of the Secret. */}}
{{- define "countersign.secretEnv" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: { name: {{ include "countersign.secret" (index . 0) | quote }}, key: {{ index . 2 }} }
{{- end }}

{{/* Takes the root, a role and the key of its password. */}}
{{- define "countersign.databaseEnv" -}}
{{- $ := index . 0 -}}
{{- $postgres := $.Values.postgres -}}
{{ include "countersign.secretEnv" (list $ "DATABASE_PASSWORD" (index . 2)) }}
- name: DATABASE_URL
  value: postgres://{{ index . 1 }}:$(DATABASE_PASSWORD)@{{ include "countersign.postgresHost" $ }}:{{ $postgres.port }}/{{ $postgres.database }}?sslmode={{ $postgres.sslMode }}
{{- end }}

{{/* What every service's container has. Takes the root and its NATS user. It ends in `env`, for the caller to continue. */}}
{{- define "countersign.serviceContainer" -}}
{{- $ := index . 0 -}}
{{- $user := index . 1 -}}
ports:
  - { name: http, containerPort: 7420 }
startupProbe: { httpGet: { path: /livez, port: http }, periodSeconds: 2, failureThreshold: 90 }
livenessProbe: { httpGet: { path: /livez, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 3, periodSeconds: 5 }
env:
  - { name: COUNTERSIGN_HOST, value: 0.0.0.0 }
  - { name: COUNTERSIGN_PORT, value: '7420' }
  - { name: COUNTERSIGN_DATA, value: /data }
  - { name: NODE_EXTRA_CA_CERTS, value: /trust/ca.crt }
  - name: COUNTERSIGN_PUBLIC_URL
    value: {{ $.Values.publicUrl | default (printf "http://%s:7420" (include "countersign.host" (list $ "tasks"))) | quote }}
  {{- include "countersign.secretEnv" (list $ "NATS_PASSWORD" (printf "nats-%s" $user)) | nindent 2 }}
  - name: NATS_URL
    value: {{ ternary "tls" "nats" $.Values.nats.tls }}://{{ $user }}:$(NATS_PASSWORD)@{{ include "countersign.natsHost" $ }}:{{ $.Values.nats.port }}
{{- end }}

{{- define "countersign.mounts" -}}
- { name: data, mountPath: /data }
- { name: tmp, mountPath: /tmp }
- { name: trust, mountPath: /trust, readOnly: true }
{{- end }}

{{/* All that `countersign.mounts` needs but `data`. */}}
{{- define "countersign.volumes" -}}
- { name: tmp, emptyDir: { sizeLimit: 1Gi } }
- { name: trust, configMap: { name: {{ include "countersign.name" . }}-trust } }
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "countersign.podMetadata" -}}
labels:
  {{- include "countersign.selector" . | nindent 2 }}
annotations:
  prometheus.io/scrape: 'true'
  prometheus.io/port: '7420'
{{- end }}

{{/* Takes what `countersign.metadata` does. */}}
{{- define "countersign.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "countersign.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "countersign.selector" . | nindent 6 }}
{{- end }}

{{/* Takes a `storage` value. */}}
{{- define "countersign.claim" -}}
accessModes: [{{ .accessMode | default "ReadWriteOnce" }}]
resources: { requests: { storage: {{ .size }} } }
{{- with .className }}
storageClassName: {{ . }}
{{- end }}
{{- end }}

{{/* Takes the root, a component and a dict of port names and numbers. */}}
{{- define "countersign.service" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "countersign.metadata" (slice . 0 2) | nindent 2 }}
spec:
  selector:
    {{- include "countersign.selector" . | nindent 4 }}
  ports:
    {{- range $name, $port := index . 2 }}
    - { name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }} }
    {{- end }}
{{- end }}
