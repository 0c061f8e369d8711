# KubeRay binds to it the role that its autoscaler needs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "redraft.name" . }}
  labels: {{- include "redraft.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
