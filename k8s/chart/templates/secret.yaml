{{- if not .Values.secrets.existing }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "redraft.secret" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "redraft.secret" . }}
  labels: {{- include "redraft.labels" . | nindent 4 }}
data:
  {{- range list "api-key" "admin-key" "auth_token" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) }}
  {{- end }}
{{- end }}
