# Prefect's worker for the pool of gpu-pool.json. It needs no GPU: each stage gets a Job that does.
apiVersion: v1
kind: ServiceAccount
metadata: {name: matchfit-worker, namespace: matchfit}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: matchfit-worker, namespace: matchfit}
rules:
  - {apiGroups: [""], resources: [pods, pods/log, pods/status, events], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: matchfit-worker, namespace: matchfit}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: matchfit-worker}
subjects: [{kind: ServiceAccount, name: matchfit-worker, namespace: matchfit}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: matchfit-worker, namespace: matchfit}
spec:
  replicas: 1
  selector: {matchLabels: {app: matchfit-worker}}
  template:
    metadata: {labels: {app: matchfit-worker}}
    spec:
      serviceAccountName: matchfit-worker
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: worker
          image: matchfit:cpu
          args: [prefect, worker, start, --pool, gpu, --type, kubernetes, --install-policy, never]
          envFrom: [{secretRef: {name: matchfit}}]
          env:
            - {name: PREFECT_INTEGRATIONS_KUBERNETES_OBSERVER_NAMESPACES, value: matchfit}
            - {name: PREFECT_INTEGRATIONS_KUBERNETES_CLUSTER_UID, value: matchfit}
            - {name: PREFECT_INTEGRATIONS_KUBERNETES_WORKER_API_AUTH_STRING_SECRET_NAME, value: matchfit}
            - {name: PREFECT_INTEGRATIONS_KUBERNETES_WORKER_API_AUTH_STRING_SECRET_KEY, value: PREFECT_API_AUTH_STRING}
          resources: {requests: {cpu: 100m, memory: 512Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
