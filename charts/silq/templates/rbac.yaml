apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-operator
  namespace: {{ .Release.Namespace }}
  labels: {{- include "silq.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-operator
  labels: {{- include "silq.labels" . | nindent 4 }}
rules:
  - apiGroups: [silq.dev]
    resources: [experiments]
    verbs: [get, list, watch]
  - apiGroups: [silq.dev]
    resources: [sessions, trials]
    verbs: [get, list, watch, create]
  - apiGroups: [silq.dev]
    resources: [experiments/status, sessions/status, trials/status, experiments/finalizers, sessions/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, create, delete]
  # No delete: the operator cannot lose evidence or seeds.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, secrets]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [resourcequotas]
    resourceNames: [silq-sessions]
    verbs: [create, patch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}-operator
  labels: {{- include "silq.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-operator
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}-operator
    namespace: {{ .Release.Namespace }}
