# Production: generators share GPUs, while a search on GPUs makes the next model.
image:
  repository: registry.example.com/redraft
storage:
  uri: s3://team/redraft
  secret: redraft-store
secrets:
  existing: redraft-keys
model:
  uri: s3://team/redraft/models/2027-01
  overrides: [answer.threshold=0.6]
serve:
  topology: split
  minReplicas: 2
  maxReplicas: 16
  generatorGpus: 0.25
  handoff: "One moment: I'll find a colleague for this."
workers:
  cpu: {min: 2, max: 12}
  gpu: {min: 1, max: 4}
gcsFaultTolerance:
  redisAddress: redis.example.com:6379
  secret: redraft-redis
opensearch:
  url: https://search.example.com:9200
  secret: redraft-opensearch
  caSecret: redraft-opensearch-ca
jobs:
  device: gpu
  maxWorkers: 4
  tune:
    space: joint
    data: [s3://team/logs]
    out: s3://team/redraft/models/2027-02
    arguments: [--trials=24]
ingress:
  host: redraft.example.com
  className: nginx
  tlsSecret: redraft-tls
monitoring:
  podMonitor: true
  dashboard: true
