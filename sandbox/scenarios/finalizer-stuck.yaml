# Nothing removes the finalizer of a deleted ConfigMap.
# until: deleted
# delete: ConfigMap/settings
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  finalizers: [example.com/backup]
