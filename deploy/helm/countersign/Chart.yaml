apiVersion: v2
name: countersign
description: Makes an AI agent's "done" a claim that someone else must verify.
type: application
version: 0.1.0
appVersion: 0.1.0
# The verifier's sandbox needs user namespaces and procMount, which are on by default from here.
kubeVersion: '>=1.33.0-0'
