apiVersion: v2
name: redraft
description: Drafts replies from a team's conversation logs, on KubeRay.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.31.0-0"
