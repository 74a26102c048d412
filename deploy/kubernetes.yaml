# Three servers on a PostgreSQL of your own. docs/guides/cluster.md has the steps.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: snakepit
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: snakepit }
  template:
    metadata:
      labels: { app: snakepit }
    spec:
      # The stop's delay, the 4 seconds that a stop may take, and some to spare.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Or the Service would put variables of its own among those that start with SNAKEPIT_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: snakepit }
      containers:
        - name: snakepit
          image: registry.example.com/snakepit:latest
          args:
            - --store=postgres://snakepit@db.example.com/snakepit?sslmode=verify-full&sslrootcert=/secrets/database-ca&passfile=/secrets/pgpass
            # With IPv6, write [$(POD_IP)]:50051, and listen on [::].
            - --advertise=$(POD_IP):50051
            - --api-key-file=/secrets/api-keys
            - --metrics=0.0.0.0:9090
            # A pod goes on answering until the Service and the ingress have dropped it.
            - --stop-delay=10s
            - --log-format=json
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9090 }
          # An upgrade of the database's format comes before the first answer, and may take long.
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 1800
          # A database that is down fails only /readyz: pods leave the Service, and none restarts.
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
          # No limit on CPU: a throttled server is late with every tick of Snake.
          # The overloads in the benchmarks take a seventh of this memory. Raise it with the limits.
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 1Gi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secrets, mountPath: /secrets, readOnly: true }
      # As files, the keys, the certificate and the password are read again when the Secret changes.
      volumes:
        - name: secrets
          secret: { secretName: snakepit, defaultMode: 288 } # 0440
---
apiVersion: v1
kind: Service
metadata:
  name: snakepit
spec:
  selector: { app: snakepit }
  ports:
    - { name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c }
---
# A drained node takes one server at a time.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: snakepit
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: snakepit }
