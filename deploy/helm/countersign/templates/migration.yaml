{{- /* Not a hook: a hook would run before the trial Postgres exists. A Job cannot change, so each revision has its own. */}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "countersign.metadata" (list . (printf "migrate-%d" .Release.Revision)) | nindent 2 }}
spec:
  backoffLimit: 10
  template:
    metadata:
      labels:
        {{- include "countersign.selector" (list . "migrate") | nindent 8 }}
    spec:
      {{- include "countersign.podSecurity" (list . 10001) | nindent 6 }}
      restartPolicy: OnFailure
      containers:
        - name: migrate
          image: {{ include "countersign.image" . }}
          args: [migrate]
          resources:
            requests: { cpu: 50m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            {{- include "countersign.containerSecurity" . | nindent 12 }}
          env:
            - { name: NODE_EXTRA_CA_CERTS, value: /trust/ca.crt }
            {{- include "countersign.databaseEnv" (list . .Values.postgres.owner "postgres-owner") | nindent 12 }}
            {{- include "countersign.secretEnv" (list . "COUNTERSIGN_TASKS_ROLE_PASSWORD" "postgres-tasks") | nindent 12 }}
            {{- include "countersign.secretEnv" (list . "COUNTERSIGN_GRAFANA_ROLE_PASSWORD" "postgres-grafana") | nindent 12 }}
          volumeMounts:
            {{- include "countersign.mounts" . | nindent 12 }}
      volumes:
        {{- include "countersign.volumes" . | nindent 8 }}
        - { name: data, emptyDir: {} }
