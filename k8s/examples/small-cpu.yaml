# A trial: one install builds a model from logs on a shared volume, and serves it when it is there.
image:
  repository: registry.example.com/redraft
storage:
  claim: redraft-data
jobs:
  build:
    data: [/data/logs]
    out: /data/models/first
  maxWorkers: 1
model:
  uri: /data/models/first
serve:
  topology: fused
  maxReplicas: 4
workers:
  cpu:
    max: 2
    resources: {cpu: "2", memory: 4Gi}
opensearch:
  trial: {enabled: true}
disruptionBudget:
  minAvailable: 0  # with one worker, a budget would block every drain
