{{- if .Values.networkPolicy.enabled }}
{{- $name := include "redraft.name" . }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "redraft.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "redraft.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "redraft.selector" . | nindent 14 }}
    - from: [{{ toJson .Values.networkPolicy.operator }}]
      ports: [{port: 8265}, {port: 8000}]
    - ports: [{port: 8000}]
      {{- with .Values.networkPolicy.apiFrom }}
      from: {{ toJson . }}
      {{- end }}
{{- else if .Values.opensearch.trial.enabled }}
{{- fail "the trial OpenSearch has no password, so it needs networkPolicy.enabled" }}
{{- end }}
