apiVersion: 1
datasources:
  - name: Prometheus
    uid: countersign-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
  - name: Countersign record
    uid: countersign-postgres
    type: grafana-postgresql-datasource
    url: postgres:5432
    user: countersign_grafana
    jsonData: { database: countersign, sslmode: disable, postgresVersion: 1500, maxOpenConns: 4 }
    secureJsonData:
      password: $__file{/run/countersign/database-password}
