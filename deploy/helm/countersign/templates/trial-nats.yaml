{{- if not .Values.nats.host }}
{{- $nats := .Values.nats }}
{{ include "countersign.service" (list . "nats" (dict "nats" $nats.port "monitoring" $nats.monitoringPort)) }}
---
{{ include "countersign.trialServer" (list . "nats" 10001) }}
        - name: passwords
          secret:
            secretName: {{ include "countersign.secret" . | quote }}
            items:
              {{- range append (include "countersign.services" . | splitList " ") "orchestrator" }}
              - { key: nats-{{ . }}, path: nats-{{ . }} }
              {{- end }}
              {{- range $pool, $_ := .Values.verifiers.pools }}
              - { key: nats-verifier-{{ $pool }}, path: nats-verifier-{{ $pool }} }
              {{- end }}
              {{- $pairs := list }}
              {{- range $name, $projects := $nats.orchestrators }}
              {{- range $projects }}{{ $pairs = append $pairs (printf "%s=%s" $name .) }}{{ end }}
              - { key: nats-orchestrator-{{ $name }}, path: nats-orchestrator-{{ $name }} }
              {{- end }}
      initContainers:
        # Countersign itself says what each user may do, so the permissions always match its version.
        - name: config
          image: {{ include "countersign.image" . }}
          args:
            - deploy
            - nats-config
            - --passwords=/passwords
            {{- with $pairs }}
            - --orchestrators={{ join "," . }}
            {{- end }}
            - --store=/data
            {{- if $nats.tls }}
            - --tls=/tls
            {{- end }}
            - --output=/config/nats.json
          resources: {{ toJson $nats.trial.resources }}
          securityContext:
            {{- include "countersign.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - { name: passwords, mountPath: /passwords, readOnly: true }
            - { name: run, mountPath: /config }
      containers:
        - name: nats
          image: {{ $nats.trial.image }}
          args:
            - --config=/config/nats.json
            - --port={{ $nats.port }}
            - --http_port={{ $nats.monitoringPort }}
          resources: {{ toJson $nats.trial.resources }}
          securityContext:
            {{- include "countersign.containerSecurity" . | nindent 12 }}
          ports:
            - { name: nats, containerPort: {{ $nats.port }} }
            - { name: monitoring, containerPort: {{ $nats.monitoringPort }} }
          readinessProbe: { httpGet: { path: /healthz, port: monitoring }, periodSeconds: 3 }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: run, mountPath: /config, readOnly: true }
            - { name: tls, mountPath: /tls, readOnly: true }
{{- end }}
