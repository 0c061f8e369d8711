{{- $labels := merge (include "redraft.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.podMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "redraft.name" . }}
  labels: {{ toJson $labels }}
spec:
  selector:  # any pod gives every replica's metrics, so only the head is asked
    matchLabels:
      {{- include "redraft.selector" . | nindent 6 }}
      app.kubernetes.io/component: serve
      ray.io/node-type: head
  podMetricsEndpoints:
    - port: serve
      path: /metrics
      authorization:
        credentials: {name: {{ include "redraft.secret" . | quote }}, key: api-key}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "redraft.name" . }}-dashboard
  labels: {{ toJson (merge (dict "grafana_dashboard" "1") $labels) }}
data:
  redraft.json: {{ .Files.Get "dashboards/redraft.json" | toJson }}
{{- end }}
