apiVersion: v1
kind: Pod
metadata:
  name: peer-{{ .Release.Name }}
  labels:
    app: peer
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    inspect/service: default
spec:
  terminationGracePeriodSeconds: 0
  containers:
    - name: default
      image: {{ .Values.image | quote }}
      command: [sleep, infinity]
      env: {{ .Values.env | default list | toJson }}
