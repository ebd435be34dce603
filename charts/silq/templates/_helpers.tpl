{{- define "silq.selector" -}}
app.kubernetes.io/name: silq-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "silq.siteSelector" -}}
app.kubernetes.io/name: silq-site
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

{{/* The fields of a pod's spec that say where it runs. Takes the root and one section of the values. */}}
{{- define "silq.placement" -}}
{{- $secrets := list }}
{{- range (first .).Values.images.pullSecrets }}{{ $secrets = append $secrets (dict "name" .) }}{{ end }}
{{- pick (last .) "nodeSelector" "tolerations" | merge (dict "imagePullSecrets" $secrets) | toYaml }}
{{- end }}

{{/* Read by silq_operator.controller.settings. */}}
{{- define "silq.settings" -}}
{{- $settings := omit .Values.sessions "nodeSelector" "tolerations" "modelServers" }}
{{- $egress := .Values.sessions.providerEgress }}
{{- range .Values.sessions.modelServers }}
{{- $namespace := dict "matchLabels" (dict "kubernetes.io/metadata.name" .namespace) }}
{{- $peer := dict "namespaceSelector" $namespace "podSelector" (dict "matchLabels" .podLabels) }}
{{- $egress = append $egress (dict "to" (list $peer) "ports" (list (dict "protocol" "TCP" "port" .port))) }}
{{- end }}
{{- $_ := set $settings "providerEgress" $egress }}
{{- $_ := set $settings "namespace" .Release.Namespace }}
{{- $_ := set $settings "watchNamespace" .Values.watchNamespace }}
{{- $_ := set $settings "priorityClass" (printf "%s-session" .Release.Name) }}
{{- $_ := set $settings "operatorLabels" (include "silq.selector" . | fromYaml) }}
{{- if .Values.site.enabled }}
{{- $_ := set $settings "siteLabels" (include "silq.siteSelector" . | fromYaml) }}
{{- end }}
{{- $_ := set $settings "placement" (include "silq.placement" (list . .Values.sessions) | fromYaml) }}
{{- toJson $settings }}
{{- end }}
