{{/* These two meet the `restricted` pod security level. */}}
{{- define "redraft.podSecurity" -}}
runAsNonRoot: true
runAsUser: 1000
runAsGroup: 1000
fsGroup: 1000
fsGroupChangePolicy: OnRootMismatch
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "redraft.containerSecurity" -}}
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
{{- end }}

{{- define "redraft.fromSecret" -}}
valueFrom: {secretKeyRef: {name: {{ index . 0 | quote }}, key: {{ index . 1 }}}}
{{- end }}

{{/* What every pod of the image has. Given the root. */}}
{{- define "redraft.podBasics" -}}
serviceAccountName: {{ include "redraft.name" . }}
securityContext: {{- include "redraft.podSecurity" . | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Given: root, serves (or else it is a job's), kind (head, cpu or gpu) and resources. */}}
{{- define "redraft.rayPod" -}}
{{- $values := .root.Values -}}
{{- $isHead := eq .kind "head" -}}
{{- $placement := ternary $values.head (get $values.workers .kind) $isHead -}}
metadata:
  labels:
    {{- include "redraft.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ ternary "serve" "job" .serves }}
spec:
  {{- include "redraft.podBasics" .root | nindent 2 }}
  automountServiceAccountToken: {{ $isHead }}  # for the autoscaler
  terminationGracePeriodSeconds: 60
  nodeSelector: {{ toJson $placement.nodeSelector }}
  tolerations: {{ toJson $placement.tolerations }}
  containers:
    - name: ray
      image: {{ printf "%s:%s" $values.image.repository (ternary $values.image.cudaTag $values.image.tag (eq .kind "gpu")) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      securityContext:
        {{- include "redraft.containerSecurity" . | nindent 8 }}
        readOnlyRootFilesystem: true
      {{- $resources := merge (ternary (dict "nvidia.com/gpu" 1) (dict) (eq .kind "gpu")) .resources }}
      resources: {{ toJson (dict "requests" $resources "limits" $resources) }}
      ports:
        {{- if $isHead }}
        - {name: gcs-server, containerPort: 6379}
        - {name: dashboard, containerPort: 8265}
        {{- end }}
        {{- if .serves }}
        - {name: serve, containerPort: 8000}
        {{- end }}
        - {name: metrics, containerPort: 8080}
      {{- $raylet := dict "path" "/api/local_raylet_healthz" "port" 52365 }}
      {{- $ready := ternary (dict "path" "/-/healthz" "port" 8000) $raylet .serves }}
      startupProbe: {httpGet: {{ toJson $raylet }}, periodSeconds: 3, timeoutSeconds: 5, failureThreshold: 100}
      livenessProbe: {httpGet: {{ toJson $raylet }}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 12}
      readinessProbe:
        httpGet: {{ toJson (ternary (dict "path" "/api/gcs_healthz" "port" 8265) $ready $isHead) }}
        periodSeconds: 5
        timeoutSeconds: 5
        failureThreshold: 2
      env: {{- include "redraft.env" . | nindent 8 }}
      {{- with $values.storage.secret }}
      envFrom:
        - secretRef: {name: {{ . | quote }}}
      {{- end }}
      volumeMounts:
        - {name: scratch, mountPath: /tmp}
        - {name: home, mountPath: /home/redraft}
        {{- if $values.storage.claim }}
        - {name: data, mountPath: /data}
        {{- end }}
        {{- if $values.opensearch.caSecret }}
        - {name: opensearch-ca, mountPath: /etc/opensearch-ca, readOnly: true}
        {{- end }}
  volumes:
    - {name: scratch, emptyDir: {}}
    - {name: home, emptyDir: {}}
    {{- with $values.storage.claim }}
    - {name: data, persistentVolumeClaim: {claimName: {{ . | quote }}}}
    {{- end }}
    {{- with $values.opensearch.caSecret }}
    - {name: opensearch-ca, secret: {secretName: {{ . | quote }}, items: [{key: ca.crt, path: ca.crt}]}}
    {{- end }}
{{- end }}

{{- define "redraft.env" -}}
{{- $values := .root.Values -}}
- {name: RAY_USAGE_STATS_ENABLED, value: "0"}
- {name: GOMP_SPINCOUNT, value: "10000"}
{{- if .serves }}
- {name: RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD, value: "0"}
- {name: RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP, value: "0"}
- {name: RAY_SERVE_USE_GRPC_BY_DEFAULT, value: "1"}
- {name: RAY_SERVE_FREEZE_GC_ON_STARTUP, value: "1"}
# Nothing reads this. It makes a new model a new cluster, which takes the traffic only once it answers.
- {name: REDRAFT_SERVED_MODEL, value: {{ $values.model.uri | quote }}}
- name: REDRAFT_API_KEY
  {{- include "redraft.fromSecret" (list (include "redraft.secret" .root) "api-key") | nindent 2 }}
- name: REDRAFT_ADMIN_KEY
  {{- include "redraft.fromSecret" (list (include "redraft.secret" .root) "admin-key") | nindent 2 }}
{{- with $values.opensearch.secret }}
- name: REDRAFT_OPENSEARCH_USER
  {{- include "redraft.fromSecret" (list . "username") | nindent 2 }}
- name: REDRAFT_OPENSEARCH_PASSWORD
  {{- include "redraft.fromSecret" (list . "password") | nindent 2 }}
{{- end }}
{{- end }}
{{- range $name, $value := $values.env }}
- {name: {{ $name | quote }}, value: {{ $value | quote }}}
{{- end }}
{{- end }}

{{/* Given: root, serves, head (its resources) and groups (the min and max of each kind of worker). */}}
{{- define "redraft.cluster" -}}
{{- $values := .root.Values -}}
rayVersion: 2.61.0
authOptions: {mode: token, secretName: {{ include "redraft.secret" .root | quote }}}
enableInTreeAutoscaling: true
autoscalerOptions:
  version: v2
  idleTimeoutSeconds: {{ $values.workers.idleSeconds }}
  securityContext: {{- include "redraft.containerSecurity" . | nindent 4 }}
  resources: {requests: {cpu: 200m, memory: 512Mi}, limits: {cpu: 500m, memory: 512Mi}}
{{- if and .serves $values.gcsFaultTolerance.redisAddress }}
gcsFaultToleranceOptions:
  redisAddress: {{ $values.gcsFaultTolerance.redisAddress | quote }}
  {{- with $values.gcsFaultTolerance.secret }}
  redisPassword: {{- include "redraft.fromSecret" (list . "password") | nindent 4 }}
  {{- end }}
{{- end }}
headGroupSpec:
  rayStartParams: {num-cpus: "0"}
  template: {{- include "redraft.rayPod" (dict "root" .root "serves" .serves "kind" "head" "resources" .head) | nindent 4 }}
workerGroupSpecs:
  {{- range $kind, $group := .groups }}
  {{- if gt (int $group.min) (int $group.max) }}{{ fail (printf "workers.%s.min is above its max" $kind) }}{{ end }}
  {{- if $group.max }}
  - groupName: {{ $kind }}
    replicas: {{ $group.min }}
    minReplicas: {{ $group.min }}
    maxReplicas: {{ $group.max }}
    rayStartParams: {}
    {{- $pod := dict "root" $.root "serves" $.serves "kind" $kind "resources" (get $values.workers $kind).resources }}
    template: {{- include "redraft.rayPod" $pod | nindent 6 }}
  {{- end }}
  {{- end }}
{{- end }}
