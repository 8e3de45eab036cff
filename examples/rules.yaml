- apiVersion: example.com/v1
  kind: Queue
  failed: status.state == 'Corrupt'
  degraded: status.lag > 1000
  current: status.consumers >= spec.consumers
  message: "string(status.consumers) + ' consumers, lag ' + string(status.lag)"
