{{/* KubeRay allows 47 characters, and a job adds 15 to this. */}}
{{- define "redraft.name" -}}
{{- if gt (len .Release.Name) 32 }}{{ fail "the release's name may have at most 32 characters" }}{{ end -}}
{{- .Release.Name -}}
{{- end }}

{{/* KubeRay sets app.kubernetes.io/name on its pods, so that cannot select them. */}}
{{- define "redraft.selector" -}}
app.kubernetes.io/part-of: redraft
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "redraft.labels" -}}
{{ include "redraft.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "redraft.secret" -}}
{{ .Values.secrets.existing | default (include "redraft.name" .) }}
{{- end }}

{{- define "redraft.root" -}}
{{- with .Values.storage -}}
{{- if eq (empty .uri) (empty .claim) }}{{ fail "set one of storage.uri and storage.claim: the state must outlive the pods" }}{{ end -}}
{{- .uri | trimSuffix "/" | default "/data" -}}
{{- end -}}
{{- end }}

{{/* Given the root and a path or URI. */}}
{{- define "redraft.place" -}}
{{- $place := index . 1 -}}
{{- if and (hasPrefix "/" $place) (not (first .).Values.storage.claim) }}{{ fail (printf "%s is a path, which needs storage.claim" $place) }}{{ end -}}
{{- $place -}}
{{- end }}

{{/* Overrides, as a YAML list. */}}
{{- define "redraft.index" -}}
{{- $search := .Values.opensearch -}}
{{- if and $search.url $search.trial.enabled }}{{ fail "set only one of opensearch.url and opensearch.trial.enabled" }}{{ end -}}
{{- if or $search.url $search.trial.enabled -}}
- index=opensearch
- index.url={{ $search.url | default (printf "http://%s-opensearch:9200" (include "redraft.name" .)) }}
- index.prefix={{ .Release.Namespace }}_{{ include "redraft.name" . | replace "." "_" }}
{{- if $search.caSecret }}
- index.ca_file=/etc/opensearch-ca/ca.crt
{{- end }}
{{- else -}}
- index=embedded
{{- end }}
{{- end }}
