# The replicas that answer requests. They need the secret of docs/fleet.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hyperplain-serving
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: hyperplain, role: serving}
  template:
    metadata:
      labels: {app: hyperplain, role: serving}
    spec:
      automountServiceAccountToken: false
      # A service named hyperplain would otherwise add variables with the server's own prefix.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: hyperplain, role: serving}
      containers:
        - name: hyperplain
          image: hyperplain:latest
          imagePullPolicy: IfNotPresent
          envFrom:
            - secretRef: {name: hyperplain}
          env:
            - {name: HYPERPLAIN_WORKERS, value: "0"}
            - {name: HYPERPLAIN_SHUTDOWN_DELAY_S, value: "10"}
            - {name: HYPERPLAIN_MAX_BODY_MB, value: "256"}
            - {name: HYPERPLAIN_MAX_UPLOADS, value: "2"}
            # Submitted jobs are checked against this limit, so it must match the training replicas'.
            - {name: HYPERPLAIN_JOB_MEMORY_MB, value: "1500"}
          ports:
            - {name: http, containerPort: 8080}
          # The server listens once it has reached and migrated the database.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: hyperplain
spec:
  selector: {app: hyperplain, role: serving}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hyperplain-serving
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: hyperplain, role: serving}
