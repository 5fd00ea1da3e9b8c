{{- $namespace := include "countersign.verifierNamespace" . }}
{{- if eq $namespace .Release.Namespace }}
{{- fail "verifiers.namespace must differ from the release's namespace, which holds the database's passwords." }}
{{- end }}
{{- if .Values.verifiers.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace | quote }}
  labels:
    pod-security.kubernetes.io/enforce: privileged
{{- end }}
{{- range $name, $overrides := .Values.verifiers.pools }}
{{- $pool := mergeOverwrite (deepCopy $.Values.verifiers.defaults) $overrides }}
{{- $user := printf "verifier-%s" $name }}
{{- $id := list $ $user $namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "countersign.metadata" $id | nindent 2 }}
spec:
  {{- if not $.Values.keda.enabled }}
  replicas: {{ $pool.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "countersign.selector" $id | nindent 6 }}
  template:
    metadata:
      {{- include "countersign.podMetadata" $id | nindent 6 }}
    spec:
      {{- include "countersign.podSecurity" (list $ 10001) | nindent 6 }}
      # The pod's users map to unprivileged ones on the node. procMount requires it.
      hostUsers: false
      terminationGracePeriodSeconds: {{ add $pool.drainSeconds 15 }}
      nodeSelector: {{ toJson $pool.nodeSelector }}
      tolerations: {{ toJson $pool.tolerations }}
      {{- with $pool.runtimeClassName }}
      runtimeClassName: {{ . }}
      {{- end }}
      containers:
        - name: verifier
          image: {{ $pool.image | default (include "countersign.image" $) }}
          args: [serve, verifier]
          resources: {{ toJson $pool.resources }}
          securityContext:
            {{- include "countersign.containerSecurity" $ | nindent 12 }}
            # bubblewrap creates a user namespace, makes mounts in it and mounts a new /proc.
            # The default seccomp profile, the default AppArmor profile and a masked /proc forbid these, in that order.
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
            procMount: Unmasked
          {{- include "countersign.serviceContainer" $id | nindent 10 }}
            - { name: COUNTERSIGN_POOL, value: {{ quote $name }} }
            - { name: COUNTERSIGN_CONCURRENCY, value: {{ quote $pool.concurrency }} }
            - { name: COUNTERSIGN_HTTP_CONCURRENCY, value: {{ quote $pool.httpConcurrency }} }
            - { name: COUNTERSIGN_DRAIN_SECONDS, value: {{ quote $pool.drainSeconds }} }
            - { name: COUNTERSIGN_ALLOW_HOSTS, value: {{ join "," $pool.allowHosts | quote }} }
            - name: COUNTERSIGN_OWN_SERVERS
              {{- $nats := include "countersign.natsHost" $ }}
              value: {{ include "countersign.host" (list $ "tasks") }}:7420,{{ $nats }}:{{ $.Values.nats.port }},{{ $nats }}:{{ $.Values.nats.monitoringPort }},127.0.0.1:7420{{ if ($.Values.forge).enabled }},{{ include "countersign.host" (list $ "forge") }}:7420{{ end }}
            {{- range $pool.env }}
            - {{ toJson . }}
            {{- end }}
          volumeMounts:
            {{- include "countersign.mounts" $ | nindent 12 }}
            {{- range $pool.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- include "countersign.volumes" $ | nindent 8 }}
        - { name: data, emptyDir: { sizeLimit: {{ $pool.scratch }} } }
        {{- range $pool.volumes }}
        - {{ toJson . }}
        {{- end }}
---
{{ include "countersign.disruptionBudget" $id }}
{{- if $.Values.keda.enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "countersign.metadata" $id | nindent 2 }}
spec:
  scaleTargetRef: { name: {{ include "countersign.name" $ }}-{{ $user }} }
  minReplicaCount: {{ $pool.replicas }}
  maxReplicaCount: {{ $pool.maxReplicas }}
  pollingInterval: 5
  triggers:
    {{- /* A pool has two queues: one for claims that need the sandbox, one for those with only HTTP steps. */}}
    {{- range $queue, $slots := dict "pool" $pool.concurrency "http" $pool.httpConcurrency }}
    - type: nats-jetstream
      name: {{ $queue }}
      metadata:
        natsServerMonitoringEndpoint: {{ include "countersign.natsHost" $ }}:{{ $.Values.nats.monitoringPort }}
        account: {{ quote $.Values.nats.account }}
        stream: COUNTERSIGN_CLAIMS
        consumer: {{ $queue }}-{{ $name }}
        # The lag counts waiting and running messages: one for each sandboxed claim, or for up to 16 with only HTTP steps.
        lagThreshold: {{ quote $slots }}
    {{- end }}
{{- end }}
{{- end }}
