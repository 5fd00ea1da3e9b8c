{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $home := .Release.Namespace }}
{{- $away := include "countersign.verifierNamespace" . }}
{{- $namespaceLabel := "kubernetes.io/metadata.name" }}

{{- /* Each component's namespace, and the peer that selects it. */}}
{{- $namespaces := dict "migrate" $home "postgres" $home "nats" $home }}
{{- range include "countersign.services" . | splitList " " }}
{{- $_ := set $namespaces . $home }}
{{- end }}
{{- range $pool, $_ := .Values.verifiers.pools }}
{{- $_ := set $namespaces (printf "verifier-%s" $pool) $away }}
{{- end }}
{{- $peers := dict }}
{{- range $component, $namespace := $namespaces }}
{{- $labels := include "countersign.selector" (list $ $component) | fromYaml }}
{{- $_ := set $peers $component (dict "podSelector" (dict "matchLabels" $labels) "namespaceSelector" (dict "matchLabels" (dict $namespaceLabel $namespace))) }}
{{- end }}
{{- $services := omit $peers "migrate" "postgres" "nats" }}
{{- $notVerifiers := dict "namespaceSelector" (dict "matchExpressions" (list (dict "key" $namespaceLabel "operator" "NotIn" "values" (list $away)))) }}

{{- range $component, $namespace := $namespaces }}
{{- if not (and (has $component (list "postgres" "nats")) (get $.Values $component).host) }}
{{- $isService := hasKey $services $component }}
{{- $isVerifier := hasPrefix "verifier-" $component }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "countersign.metadata" (list $ $component $namespace) | nindent 2 }}
spec:
  podSelector: {{ toJson (get $peers $component).podSelector }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- /* A rule with an empty `from` admits everyone, so an empty list must drop its rule. */}}
    {{- if and $policy.monitoringFrom (or $isService (eq $component "postgres")) }}
    - from: {{ toJson $policy.monitoringFrom }}
    {{- end }}
    {{- if eq $component "tasks" }}
    - from: {{ toJson ($policy.apiFrom | default (list $notVerifiers)) }}
    {{- else if eq $component "forge" }}
    - from: {{ toJson ($policy.webhooksFrom | default (list $notVerifiers)) }}
    {{- else if eq $component "postgres" }}
    - from: {{ toJson (list $peers.tasks $peers.migrate) }}
    {{- else if eq $component "nats" }}
    - ports: [{ port: nats }]
      from:
        {{- range $services }}
        - {{ toJson . }}
        {{- end }}
        {{- range $policy.natsFrom }}
        - {{ toJson . }}
        {{- end }}
    {{- if $.Values.keda.enabled }}
    - ports: [{ port: monitoring }]
      from: [{ namespaceSelector: { matchLabels: { {{ $namespaceLabel }}: {{ quote $.Values.keda.namespace }} } } }]
    {{- end }}
    {{- end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- if has $component (list "tasks" "migrate") }}
    - ports: [{ port: {{ $.Values.postgres.port }} }]
      {{- if not $.Values.postgres.host }}
      to: [{{ toJson $peers.postgres }}]
      {{- end }}
    {{- end }}
    {{- if $isService }}
    - ports: [{ port: {{ $.Values.nats.port }} }]
      {{- if not $.Values.nats.host }}
      to: [{{ toJson $peers.nats }}]
      {{- end }}
    {{- range $policy.extraEgress }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
    {{- if and (eq $component "tasks") ($.Values.issuers).existingSecret }}
    - ports:
        {{- range $.Values.issuers.ports | default (list 443) }}
        - { port: {{ . }} }
        {{- end }}
      to:
        - ipBlock: { cidr: 0.0.0.0/0, except: {{ toJson $policy.closedRanges }} }
        - {{ toJson $notVerifiers }}
    {{- end }}
    {{- if or $isVerifier (has $component (list "escalation" "reconciler" "forge")) }}
    # Repositories, registries, the systems under test, webhooks and forges can be anywhere.
    - to:
        - ipBlock: { cidr: 0.0.0.0/0, except: {{ toJson $policy.closedRanges }} }
        - {{ toJson $notVerifiers }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
