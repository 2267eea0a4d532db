# Mines on each node labelled adit/mine=true, once the Secret adit exists. See docs/farm.md.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: adit
  labels:
    app.kubernetes.io/name: adit
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: adit
  template:
    metadata:
      labels:
        app.kubernetes.io/name: adit
    spec:
      nodeSelector:
        adit/mine: "true"
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: adit
          # Replace this with your own build. The domain is reserved, so nobody else's image can be pulled.
          image: registry.invalid/adit:VERSION
          args:
            - --config=/etc/adit/adit.conf
            - --user=$(WALLET).$(NODE_NAME)
            - --http-bind=$(POD_IP)
            - --api-bind=0
            - --log-format=json
            - --quiet
          env:
            - name: WALLET
              valueFrom:
                secretKeyRef: {name: adit, key: wallet}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: http, containerPort: 4067}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # Not /healthz, which also fails while the pool is down: a restart cannot mend that.
          livenessProbe:
            httpGet: {path: /, port: http}
            periodSeconds: 30
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
            limits:
              nvidia.com/gpu: 1 # the GPUs of one node
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/adit, readOnly: true}
            - {name: kernel-cache, mountPath: /tmp}
      volumes:
        - name: config
          secret:
            secretName: adit
            defaultMode: 0440
        - name: kernel-cache
          emptyDir: {}
