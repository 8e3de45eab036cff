apiVersion: v1
kind: Pod
metadata:
  name: cart-test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  restartPolicy: Never
  containers:
    - name: test
      image: busybox:1.37
      command: [nc, -z, cart, "80"]
