{{- define "silq.selector" -}}
app.kubernetes.io/name: silq-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "silq.labels" -}}
{{ include "silq.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "silq.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/* Read by silq_operator.controller.settings. */}}
{{- define "silq.settings" -}}
{{- $own := dict "namespace" .Release.Namespace "priorityClass" (printf "%s-session" .Release.Name) }}
{{- $_ := set $own "operatorLabels" (include "silq.selector" . | fromYaml) }}
{{- merge $own .Values.sessions | toJson }}
{{- end }}
