image: nginx:1.27
replicas: 3
greeting: Welcome
