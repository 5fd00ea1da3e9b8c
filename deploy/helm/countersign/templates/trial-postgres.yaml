{{- if not .Values.postgres.host }}
{{- $postgres := .Values.postgres }}
{{ include "countersign.service" (list . "postgres" (dict "postgres" $postgres.port)) }}
---
{{ include "countersign.trialServer" (list . "postgres" 70) }}
      containers:
        - name: postgres
          image: {{ $postgres.trial.image }}
          args: [postgres, --ssl=on, --ssl_cert_file=/tls/tls.crt, --ssl_key_file=/tls/tls.key]
          resources: {{ toJson $postgres.trial.resources }}
          securityContext:
            {{- include "countersign.containerSecurity" . | nindent 12 }}
          ports:
            - { name: postgres, containerPort: {{ $postgres.port }} }
          readinessProbe: { exec: { command: [pg_isready, --host=127.0.0.1] }, periodSeconds: 3 }
          env:
            - { name: PGDATA, value: /var/lib/postgresql/data/cluster }
            - { name: PGPORT, value: {{ quote $postgres.port }} }
            - { name: POSTGRES_USER, value: {{ quote $postgres.owner }} }
            - { name: POSTGRES_DB, value: {{ quote $postgres.database }} }
            {{- include "countersign.secretEnv" (list . "POSTGRES_PASSWORD" "postgres-owner") | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: run, mountPath: /var/run/postgresql }
            - { name: run, mountPath: /tmp, subPath: tmp }
            - { name: tls, mountPath: /tls, readOnly: true }
{{- end }}
