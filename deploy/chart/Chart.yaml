apiVersion: v2
name: landfall
description: The Landfall controller, which deploys Releases and keeps their health live.
version: 0.1.0
kubeVersion: ">=1.30.0-0"
