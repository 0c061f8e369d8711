image:
  repository: ""         # required: where you pushed the image of k8s/Dockerfile
  tag: 0.1.0
  cudaTag: 0.1.0-cuda    # for GPU workers
  pullPolicy: IfNotPresent
  pullSecrets: []        # names

storage:                 # required: one of uri and claim. The state is in ROOT/state, and jobs work in ROOT/work
  uri: ""                # an object store, such as s3://team/redraft
  claim: ""              # a ReadWriteMany claim, which every pod has at /data
  secret: ""             # becomes environment variables, such as AWS_ACCESS_KEY_ID

model:
  uri: ""                # nothing is served while it is empty. Give each model its own, and never write there again
  overrides: []          # of index and answer settings, such as answer.threshold=0.7

secrets:
  existing: ""           # a Secret with api-key, admin-key and auth_token (Ray's). Without it, the chart makes one

serve:                   # each is a serve setting; see docs/serving.md
  topology: split
  minReplicas: 1
  maxReplicas: 4
  replicaCpus: 1
  generatorGpus: 0       # such as 0.25; needs workers.gpu
  deadlineSeconds: 5
  handoff: ""

head:
  resources: {cpu: "1", memory: 4Gi}
  nodeSelector: {}
  tolerations: []

workers:                 # Ray's autoscaler adds pods when replicas find no room
  idleSeconds: 300
  cpu:
    min: 1
    max: 4
    resources: {cpu: "4", memory: 6Gi}
    nodeSelector: {}
    tolerations: []
  gpu:                   # one GPU a pod; there is no such group while max is 0
    min: 0
    max: 0
    resources: {cpu: "4", memory: 16Gi}
    nodeSelector: {}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

gcsFaultTolerance:       # with a Redis, workers go on answering while the head restarts
  redisAddress: ""
  secret: ""             # with the key password

opensearch:              # with neither url nor trial, each retriever has the embedded index
  url: ""
  secret: ""             # with the keys username and password
  caSecret: ""           # with the key ca.crt, if the system does not know the authority
  trial:                 # one node with no password, which only the NetworkPolicy protects
    enabled: false
    image: opensearchproject/opensearch:3.5.0
    size: 10Gi
    storageClass: ""
    resources: {cpu: "1", memory: 2Gi}

jobs:                    # each runs once for each `out`, on a cluster of its own that then goes
  build:
    data: []             # URIs, or paths under /data
    out: ""              # there is no job while it is empty
    arguments: []        # any others, such as --faq=/data/faq.csv or generator=none
  tune:
    space: joint
    data: []
    out: ""
    arguments: []        # such as --trials=24
  device: cpu            # or gpu, which trains on workers.gpu's kind of pod
  maxWorkers: 2
  headResources: {cpu: "2", memory: 12Gi}  # the head holds the logs
  deadlineHours: 12

env: {}                  # for every Ray pod, such as AWS_ENDPOINT_URL; no secrets
serviceAccount:
  annotations: {}        # such as a cloud role that may use the store

networkPolicy:
  enabled: true
  apiFrom: []            # peers that may reach the API; anyone, while it is empty
  operator:              # KubeRay's, which must reach Ray's dashboard
    namespaceSelector: {}
    podSelector:
      matchLabels: {app.kubernetes.io/component: kuberay-operator}

disruptionBudget:
  minAvailable: 1        # of the serving workers; 0 makes no budget

ingress:
  host: ""               # there is no Ingress while it is empty
  className: ""
  tlsSecret: ""
  annotations: {}

monitoring:
  podMonitor: false      # needs the Prometheus operator
  dashboard: false       # a ConfigMap for Grafana's sidecar
  labels: {}             # for both
