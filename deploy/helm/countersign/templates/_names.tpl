{{- define "countersign.name" -}}
{{ ternary .Release.Name (printf "%s-countersign" .Release.Name) (contains "countersign" .Release.Name) | trunc 32 | trimSuffix "-" }}
{{- end }}

{{- define "countersign.secret" -}}
{{ .Values.existingSecret | default (include "countersign.name" .) }}
{{- end }}

{{- define "countersign.verifierNamespace" -}}
{{ .Values.verifiers.namespace | default (printf "%s-verifiers" .Release.Namespace) }}
{{- end }}

{{/* The services in the release's namespace, separated by spaces. Values that an upgrade reuses may lack `forge`. */}}
{{- define "countersign.services" -}}
tasks reconciler escalation{{ if (.Values.forge).enabled }} forge{{ end }}
{{- end }}

{{- define "countersign.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "countersign.host" -}}
{{- $ := index . 0 -}}
{{ include "countersign.name" $ }}-{{ index . 1 }}.{{ $.Release.Namespace }}.svc
{{- end }}

{{- define "countersign.postgresHost" -}}
{{ .Values.postgres.host | default (include "countersign.host" (list . "postgres")) }}
{{- end }}

{{- define "countersign.natsHost" -}}
{{ .Values.nats.host | default (include "countersign.host" (list . "nats")) }}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "countersign.selector" -}}
app.kubernetes.io/name: countersign
app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{/* Takes the root, a component and, if not the release's, a namespace. */}}
{{- define "countersign.metadata" -}}
{{- $ := index . 0 -}}
name: {{ include "countersign.name" $ }}-{{ index . 1 }}
namespace: {{ ternary (last .) $.Release.Namespace (eq (len .) 3) | quote }}
labels:
  {{- include "countersign.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}
