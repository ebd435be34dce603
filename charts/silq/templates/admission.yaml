{{- /* Deletion and the garbage collector's updates stay open, or nothing could be removed without the operator. */}}
{{- $others := printf "request.userInfo.username != 'system:serviceaccount:%s:%s-operator'" .Release.Namespace .Release.Name -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-results
  labels: {{- include "silq.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [silq.dev], apiVersions: ["*"], operations: [CREATE], resources: [sessions, trials]}
      - apiGroups: [silq.dev]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [experiments/status, sessions/status, trials/status]
  matchConditions:
    - {name: not-the-operator, expression: {{ $others | quote }}}
  validations:
    - expression: "false"
      message: only the operator makes Sessions and Trials and writes status; apply an Experiment
---
# A verdict is read from a pod, and policies choose pods, by these labels.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-session-parts
  labels: {{- include "silq.labels" . | nindent 4 }}
spec:
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: silq.dev/session-uid, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
      - {apiGroups: [networking.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [networkpolicies]}
  matchConditions:
    - {name: not-the-operator, expression: {{ $others | quote }}}
  validations:
    - expression: >-
        oldObject != null
        && ['silq.dev/session-uid', 'silq.dev/session', 'silq.dev/role'].all(key,
          object.metadata.?labels[?key] == oldObject.metadata.?labels[?key])
        && (request.kind.kind == 'Pod' || object.spec == oldObject.spec)
      message: only the operator makes or relabels a session's pods, and makes or changes its policies
{{- range list "results" "session-parts" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $.Release.Name }}-{{ . }}
  labels: {{- include "silq.labels" $ | nindent 4 }}
spec:
  policyName: {{ $.Release.Name }}-{{ . }}
  validationActions: [Deny]
  {{- with $.Values.watchNamespace }}
  matchResources:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ . | quote }}}
  {{- end }}
{{- end }}
