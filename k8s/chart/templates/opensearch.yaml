{{- if .Values.opensearch.trial.enabled }}
{{- $name := printf "%s-opensearch" (include "redraft.name" .) }}
{{- $trial := .Values.opensearch.trial }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "redraft.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "redraft.selector" . | nindent 4 }}
    app.kubernetes.io/component: opensearch
  ports:
    - {name: http, port: 9200}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "redraft.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels:
      {{- include "redraft.selector" . | nindent 6 }}
      app.kubernetes.io/component: opensearch
  template:
    metadata:
      labels:
        {{- include "redraft.labels" . | nindent 8 }}
        app.kubernetes.io/component: opensearch
    spec:
      automountServiceAccountToken: false
      securityContext: {{- include "redraft.podSecurity" . | nindent 8 }}
      containers:
        - name: opensearch
          image: {{ $trial.image | quote }}
          securityContext: {{- include "redraft.containerSecurity" . | nindent 12 }}
          resources: {{ toJson (dict "requests" $trial.resources "limits" $trial.resources) }}
          env:
            - {name: discovery.type, value: single-node}
            - {name: node.store.allow_mmap, value: "false"}  # or it needs a sysctl, which `restricted` forbids
            - {name: DISABLE_SECURITY_PLUGIN, value: "true"}
            - {name: DISABLE_INSTALL_DEMO_CONFIG, value: "true"}
          ports:
            - {name: http, containerPort: 9200}
          startupProbe: {tcpSocket: {port: http}, periodSeconds: 5, failureThreshold: 60}
          livenessProbe: {tcpSocket: {port: http}, periodSeconds: 20, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /_cluster/health, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          volumeMounts:
            - {name: data, mountPath: /usr/share/opensearch/data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $trial.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources: {requests: {storage: {{ $trial.size | quote }}}}
{{- end }}
