{{- $root := include "redraft.root" . }}
{{- if .Values.model.uri }}
{{- $serve := .Values.serve }}
{{- if gt (int $serve.minReplicas) (int $serve.maxReplicas) }}{{ fail "serve.minReplicas is above serve.maxReplicas" }}{{ end }}
{{- if and $serve.generatorGpus (or (not .Values.workers.gpu.max) (eq $serve.topology "fused")) }}
{{- fail "serve.generatorGpus needs workers.gpu.max and the split topology" }}
{{- end }}
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: {{ include "redraft.name" . }}
  labels: {{- include "redraft.labels" . | nindent 4 }}
spec:
  upgradeStrategy: {type: NewCluster}
  rayClusterDeletionDelaySeconds: 90  # so that the old cluster finishes its requests
  serveConfigV2: |
    proxy_location: EveryNode
    http_options: {host: 0.0.0.0, port: 8000, request_timeout_s: 65}
    logging_config: {log_level: WARNING, enable_access_log: false}
    applications:
      - name: redraft
        import_path: redraft_serve.deployments:application
        route_prefix: /
        args:
          model: {{ include "redraft.place" (list . .Values.model.uri) | quote }}
          state: {{ printf "%s/state" $root | quote }}
          create_state: true
          {{- if has .Values.model.uri (list .Values.jobs.build.out .Values.jobs.tune.out) }}
          wait_hours: {{ .Values.jobs.deadlineHours }}
          {{- end }}
          overrides:
            {{- include "redraft.index" . | nindent 12 }}
            - serve.topology={{ $serve.topology }}
            - serve.min_replicas={{ $serve.minReplicas }}
            - serve.max_replicas={{ $serve.maxReplicas }}
            - serve.replica_cpus={{ $serve.replicaCpus }}
            - serve.generator_gpus={{ $serve.generatorGpus }}
            - serve.deadline_seconds={{ $serve.deadlineSeconds }}
            {{- with $serve.handoff }}
            - {{ printf "serve.handoff=%s" . | toJson }}
            {{- end }}
            {{- range .Values.model.overrides }}
            - {{ toJson . }}
            {{- end }}
  rayClusterConfig:
    {{- $groups := pick .Values.workers "cpu" "gpu" }}
    {{- include "redraft.cluster" (dict "root" . "serves" true "head" .Values.head.resources "groups" $groups) | nindent 4 }}
{{- end }}
