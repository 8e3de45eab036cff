apiVersion: batch/v1
kind: Job
metadata:
  name: worker
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: worker
          image: busybox:1.37
          command: [sh, -c, echo draining $QUEUE]
          envFrom:
            - configMapRef: {name: worker}
