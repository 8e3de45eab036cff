# The Job's container is restarted in place.
# until: app waiting CrashLoopBackOff
# until: app restarts 2
# until: Warning BackOff
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template:
    metadata:
      annotations:
        sandbox.landfall.dev/app: '{exit: 3, log: cannot reach the database}'
    spec:
      terminationGracePeriodSeconds: 1
      restartPolicy: OnFailure
      containers:
      - name: app
        image: localhost:5000/box:1
        command: [sh, -c, 'echo cannot reach the database; exit 3']
