{{/* A trial server's StatefulSet, up to its containers. Takes the root, the component and the image's user id. */}}
{{- define "countersign.trialServer" -}}
{{- $id := slice . 0 2 -}}
{{- $ := index . 0 -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "countersign.metadata" $id | nindent 2 }}
spec:
  serviceName: {{ include "countersign.name" $ }}-{{ index . 1 }}
  selector:
    matchLabels:
      {{- include "countersign.selector" $id | nindent 6 }}
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        {{- include "countersign.claim" (get $.Values (index . 1)).trial.storage | nindent 8 }}
  template:
    metadata:
      labels:
        {{- include "countersign.selector" $id | nindent 8 }}
    spec:
      {{- include "countersign.podSecurity" (list $ (index . 2)) | nindent 6 }}
      volumes:
        - { name: run, emptyDir: { medium: Memory, sizeLimit: 16Mi } }
        - { name: tls, secret: { secretName: {{ include "countersign.name" $ }}-trial-tls, defaultMode: 288 } } # 0440
{{- end }}
