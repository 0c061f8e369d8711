{{- if and .Values.model.uri .Values.disruptionBudget.minAvailable }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "redraft.name" . }}
  labels: {{- include "redraft.labels" . | nindent 4 }}
spec:
  minAvailable: {{ .Values.disruptionBudget.minAvailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow  # a worker with no replica stays unready, and must not hold up a drain
  selector:
    matchLabels:
      {{- include "redraft.selector" . | nindent 6 }}
      app.kubernetes.io/component: serve
      ray.io/node-type: worker
{{- end }}
