# The replicas that train. No service leads to them, and one that stops puts its jobs back in the queue.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hyperplain-training
spec:
  selector:
    matchLabels: {app: hyperplain, role: training}
  template:
    metadata:
      labels: {app: hyperplain, role: training}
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
            matchLabels: {app: hyperplain, role: training}
      containers:
        - name: hyperplain
          image: hyperplain:latest
          imagePullPolicy: IfNotPresent
          envFrom:
            - secretRef: {name: hyperplain}
          env:
            - {name: HYPERPLAIN_WORKERS, value: "2"}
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
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
# The autoscaler needs an adapter that offers the gauge as an external metric.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: hyperplain-training
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: hyperplain-training}
  minReplicas: 1
  maxReplicas: 6
  metrics:
    - type: External
      external:
        # Running jobs count too, or an empty queue would stop the replicas that are busy.
        metric: {name: hyperplain_jobs_unfinished}
        target: {type: AverageValue, averageValue: "2"}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 300}
