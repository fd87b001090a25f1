web: { port: 8080 }
ui: { header: Acme, logo: "https://${CDN}/logo.png" }
alerting:
  slack:
    webhook-url: https://hooks.example.com/${TOKEN}
    default-alert: { failure-threshold: 2 }
    overrides:
      - { group: staging, webhook-url: "https://hooks.example.com/quiet" }
  twilio: { sid: AC123, token: abcdefgh, from: +15550100, to: +15550199 }
  pagerduty: { integration-key: "${PAGER_KEY}" }
  messagebird: { access-key: abc }
  custom:
    url: https://example.com/hook
    method: POST
    body: '{"text": "[ENDPOINT_NAME] is [ALERT_TRIGGERED_OR_RESOLVED]"}'
maintenance: { start: "23:00", duration: 2h, every: [Monday, Sunday], timezone: Europe/Berlin }
announcements:
  - { timestamp: 2030-01-02T10:00:00Z, type: operational, message: All is well again }
  - { timestamp: 2030-01-02T09:00:00Z, type: outage, message: The API is down }

defaults: &defaults
  interval: 1m30s
  alerts: [{ type: slack }]
  conditions: ["[STATUS] == 200"]

endpoints:
  - <<: *defaults
    name: api
    group: prod
    url: https://api.example.com/graphql
    method: POST
    graphql: true
    body: "{ ping }"
    headers: { Authorization: Bearer $TOKEN, X-Version: 1.10 }
    client: { timeout: 5s, ignore-redirect: true }
    alerts: [{ type: slack }, { type: pagerduty, failure-threshold: 2 }]
  - { <<: *defaults, name: api, group: staging, url: "https://staging.example.com", colour: red }
  - name: site
    url: https://www.shop.example.com
    conditions: ["[IP] == 192.0.2.1", "[CERTIFICATE_EXPIRATION] > 49h", "[DOMAIN_EXPIRATION] > 720h"]
  - { name: closed, url: "tcp://192.0.2.1:23", conditions: ["[CONNECTED] == false"] }
  - name: name
    url: 192.0.2.53
    dns: { query-name: example.com, query-type: A }
    conditions: ["[DNS_RCODE] == NOERROR", "[BODY] == 192.0.2.1"]
  - name: gone
    url: 192.0.2.53
    dns: { query-name: old.example.com, query-type: A }
    conditions: ["[DNS_RCODE] == NXDOMAIN"]
  - { name: mail, url: "starttls://mail.example.com:587", conditions: ["[CONNECTED] == true"] }
  - { name: echo, url: "wss://example.com/", body: hi, conditions: ["[BODY] == pat(*hi*)"] }
  - { <<: *defaults, name: hidden, url: "https://${HIDDEN_HOST}/" }
  - { <<: *defaults, name: signal, url: "sctp://192.0.2.1:38412" }
  - { <<: *defaults, name: inner, url: "https://inner.test", client: { dns-resolver: "udp://192.0.2.53:53" } }
external-endpoints:
  - { name: backup, token: "${TOKEN}", heartbeat: { interval: 30h } }
