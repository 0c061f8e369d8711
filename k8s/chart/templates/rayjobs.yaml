{{- $root := include "redraft.root" . }}
{{- $jobs := .Values.jobs }}
{{- if and $jobs.build.out (eq $jobs.build.out $jobs.tune.out) }}{{ fail "jobs.build.out and jobs.tune.out must differ" }}{{ end }}
{{- range $command, $job := pick $jobs "build" "tune" }}
{{- if $job.out }}
{{- if not (or $job.data $job.arguments) }}{{ fail (printf "jobs.%s.data is empty" $command) }}{{ end }}
{{- $words := concat (list "redraft" $command) (compact (list $job.space)) $job.data }}
{{- $words = concat $words (list "--out" (include "redraft.place" (list $ $job.out)) "--address" "auto") }}
{{- $words = concat $words (list "--storage" (printf "%s/work" $root) "--state" (printf "%s/state" $root)) }}
{{- $words = concat $words (list (printf "train.device=%s" (ternary "cuda" "cpu" (eq $jobs.device "gpu")))) $job.arguments }}
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: {{ include "redraft.name" $ }}-{{ $command }}-{{ sha256sum $job.out | trunc 8 }}
  labels: {{- include "redraft.labels" $ | nindent 4 }}
spec:
  entrypoint: {{ join " " $words | quote }}
  shutdownAfterJobFinishes: true
  activeDeadlineSeconds: {{ mul $jobs.deadlineHours 3600 }}
  backoffLimit: 1  # a second run goes on from the stages of the first
  submitterPodTemplate:  # this pod keeps the job's output
    metadata:
      labels:
        {{- include "redraft.labels" $ | nindent 8 }}
        app.kubernetes.io/component: job
    spec:
      {{- include "redraft.podBasics" $ | nindent 6 }}
      automountServiceAccountToken: false
      restartPolicy: Never
      containers:
        - name: submitter
          image: {{ printf "%s:%s" $.Values.image.repository $.Values.image.tag | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          securityContext: {{- include "redraft.containerSecurity" $ | nindent 12 }}
          resources: {requests: {cpu: 200m, memory: 512Mi}, limits: {cpu: "1", memory: 512Mi}}
  rayClusterSpec:
    {{- $groups := dict $jobs.device (dict "min" 1 "max" $jobs.maxWorkers) }}
    {{- include "redraft.cluster" (dict "root" $ "serves" false "head" $jobs.headResources "groups" $groups) | nindent 4 }}
{{- end }}
{{- end }}
