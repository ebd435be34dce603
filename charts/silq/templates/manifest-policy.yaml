# YAML reads {costUSD:200} and the end of {keysPerGame: 100,000} as fields that have no value. kubectl's
# client-side apply drops those before the CRD can refuse them, and only its annotation still shows them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Release.Name }}-manifests
  labels: {{- include "silq.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [silq.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [experiments]}
  variables:
    - {name: key, expression: "'kubectl.kubernetes.io/last-applied-configuration'"}
    - {name: applied, expression: "object.metadata.?annotations[?variables.key].orValue('')"}
    - name: misread
      expression: >-
        variables.applied.find(r'[{,]"([0-9][^"\\]*|[^"\\]*[:= ][^"\\]*)":null')
  validations:
    # An Experiment that is already stored must still take other updates.
    - expression: >-
        variables.misread == ''
        || oldObject != null && oldObject.metadata.?annotations[?variables.key].orValue('') == variables.applied
      messageExpression: >-
        'the manifest has a field ' + variables.misread.split('"')[1] + ' with no value;'
        + ' inside { }, put a space after each colon, and no comma in a number'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .Release.Name }}-manifests
  labels: {{- include "silq.labels" . | nindent 4 }}
spec:
  policyName: {{ .Release.Name }}-manifests
  validationActions: [Deny]
  {{- with .Values.watchNamespace }}
  matchResources:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ . | quote }}}
  {{- end }}
