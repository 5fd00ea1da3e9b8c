{{- range $name := include "countersign.services" . | splitList " " }}
{{- $service := get $.Values $name }}
{{- $id := list $ $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "countersign.metadata" $id | nindent 2 }}
spec:
  replicas: {{ $service.replicas }}
  {{- if eq (dig "storage" "accessMode" "" $service) "ReadWriteOnce" }}
  strategy: { type: Recreate }
  {{- end }}
  selector:
    matchLabels:
      {{- include "countersign.selector" $id | nindent 6 }}
  template:
    metadata:
      {{- include "countersign.podMetadata" $id | nindent 6 }}
    spec:
      {{- include "countersign.podSecurity" (list $ 10001) | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "countersign.selector" $id | nindent 14 }}
      containers:
        - name: {{ $name }}
          image: {{ include "countersign.image" $ }}
          args: [serve, {{ $name }}]
          resources: {{ toJson $service.resources }}
          securityContext:
            {{- include "countersign.containerSecurity" $ | nindent 12 }}
          {{- if has $name (list "tasks" "forge") }}
          # Requests still arrive until every node has heard that the pod is going.
          lifecycle: { preStop: { sleep: { seconds: 3 } } }
          {{- end }}
          {{- include "countersign.serviceContainer" $id | nindent 10 }}
            {{- if eq $name "tasks" }}
            {{- include "countersign.databaseEnv" (list $ "countersign_tasks" "postgres-tasks") | nindent 12 }}
            {{- include "countersign.secretEnv" (list $ "COUNTERSIGN_ADMIN_TOKEN" "admin-token") | nindent 12 }}
            {{- include "countersign.secretEnv" (list $ "COUNTERSIGN_RECEIPT_SECRET" "receipt-secret") | nindent 12 }}
            - { name: COUNTERSIGN_POOLS, value: {{ keys $.Values.verifiers.pools | sortAlpha | join "," | quote }} }
            - { name: COUNTERSIGN_NATS_REPLICAS, value: {{ quote $.Values.nats.streamReplicas }} }
            {{- with ($.Values.issuers).existingSecret }}
            - { name: COUNTERSIGN_ISSUERS, valueFrom: { secretKeyRef: { name: {{ quote . }}, key: issuers.json } } }
            {{- end }}
            {{- else if eq $name "forge" }}
            - { name: COUNTERSIGN_FORGES_FILE, value: /forges/forges.json }
            {{- end }}
            {{- range $service.env }}
            - {{ toJson . }}
            {{- end }}
          volumeMounts:
            {{- include "countersign.mounts" $ | nindent 12 }}
            {{- if eq $name "forge" }}
            - { name: forges, mountPath: /forges, readOnly: true }
            {{- end }}
      volumes:
        {{- include "countersign.volumes" $ | nindent 8 }}
        {{- if eq $name "forge" }}
        - name: forges
          secret:
            secretName: {{ required "With forge.enabled, set forge.existingSecret to a Secret whose key forges.json lists the forges (see docs/containers.md)." $service.existingSecret | quote }}
            items: [{ key: forges.json, path: forges.json }]
            defaultMode: 288 # 0440
        {{- end }}
        {{- if $service.storage }}
        - { name: data, persistentVolumeClaim: { claimName: {{ include "countersign.name" $ }}-{{ $name }} } }
        {{- else }}
        - { name: data, emptyDir: {} }
        {{- end }}
---
{{ include "countersign.disruptionBudget" $id }}
{{- with $service.storage }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "countersign.metadata" $id | nindent 2 }}
  annotations: { helm.sh/resource-policy: keep }
spec:
  {{- include "countersign.claim" . | nindent 2 }}
{{- end }}
{{- end }}
---
{{ include "countersign.service" (list . "tasks" (dict "http" 7420)) }}
{{- if (.Values.forge).enabled }}
---
{{ include "countersign.service" (list . "forge" (dict "http" 7420)) }}
{{- end }}
