{{- $trusted := .Values.caBundle }}
{{- if not (and .Values.postgres.host .Values.nats.host) }}
{{- $data := dig "data" dict (lookup "v1" "Secret" .Release.Namespace (printf "%s-trial-tls" (include "countersign.name" .))) }}
{{- if not $data }}
{{- $ca := genCA "Countersign trial CA" 3650 }}
{{- $hosts := list (include "countersign.host" (list . "postgres")) (include "countersign.host" (list . "nats")) "localhost" }}
{{- $server := genSignedCert "Countersign trial servers" nil $hosts 3650 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $server.Cert) "tls.key" (b64enc $server.Key) }}
{{- end }}
{{- $trusted = printf "%s\n%s" (get $data "ca.crt" | b64dec) $trusted }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "countersign.metadata" (list . "trial-tls") | nindent 2 }}
data: {{ toJson $data }}
{{- end }}
{{- range list .Release.Namespace (include "countersign.verifierNamespace" .) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "countersign.metadata" (list $ "trust" .) | nindent 2 }}
data:
  ca.crt: {{ toJson $trusted }}
{{- end }}
