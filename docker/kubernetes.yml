# Requires the secret slotscout, the ConfigMap slotscout-examples, and both images in a registry.
# See docs/operations.md.
apiVersion: apps/v1
kind: Deployment
metadata: { name: slotscout-service }
spec:
  replicas: 2
  selector:
    matchLabels: { app: slotscout-service }
  template:
    metadata:
      labels: { app: slotscout-service }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # Service links would add SLOTSCOUT_* environment variables.
      terminationGracePeriodSeconds: 40
      securityContext: { runAsNonRoot: true, fsGroup: 10001 }
      volumes: [{ name: home, emptyDir: {} }]
      containers:
        - name: service
          image: slotscout-service:0.7.0
          envFrom: [{ secretRef: { name: slotscout } }]
          volumeMounts: [{ name: home, mountPath: /var/lib/slotscout }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          # A hot reload holds two models, which take about 2 GB with the multilingual encoder.
          resources: { requests: { cpu: "2", memory: 1Gi }, limits: { memory: 3Gi } }
          ports: [{ name: http, containerPort: 8000 }]
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: http } }
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 2 }
          lifecycle:
            preStop: { exec: { command: [sleep, "5"] } } # Wait until no new requests are routed to this pod.
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: slotscout-worker }
spec:
  replicas: 1
  selector:
    matchLabels: { app: slotscout-worker }
  template:
    metadata:
      labels: { app: slotscout-worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # Service links would add SLOTSCOUT_* environment variables.
      terminationGracePeriodSeconds: 40
      securityContext: { runAsNonRoot: true, fsGroup: 10001 }
      volumes:
        - { name: home, emptyDir: {} }
        - { name: examples, configMap: { name: slotscout-examples } }
      initContainers:
        # No service pod is ready until a model exists. This trains one, and does nothing if there is one.
        - name: first-model
          image: slotscout-worker:0.7.0
          command: [slotscout, first-model, /var/lib/examples]
          envFrom: [{ secretRef: { name: slotscout } }]
          volumeMounts:
            - { name: home, mountPath: /var/lib/slotscout }
            - { name: examples, mountPath: /var/lib/examples, readOnly: true }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          resources: { requests: { cpu: "2", memory: 3Gi }, limits: { memory: 6Gi } }
      containers:
        - name: worker
          image: slotscout-worker:0.7.0
          envFrom: [{ secretRef: { name: slotscout } }]
          volumeMounts: [{ name: home, mountPath: /var/lib/slotscout }]
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          resources: { requests: { cpu: "2", memory: 3Gi }, limits: { memory: 6Gi } }
---
apiVersion: v1
kind: Service
metadata: { name: slotscout }
spec:
  selector: { app: slotscout-service }
  ports: [{ port: 8000, targetPort: http }]
