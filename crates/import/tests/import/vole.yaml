version: 1
settings: { site_name: Acme }
tags:
  - { name: live, color: green }
notification_channels:
  - name: Pager
    kind: pagerduty
    default: true
    config: { routing_key: "0123456789abcdef0123456789abcdef", region: eu }
  - name: Chat
    kind: discord
    config: { url: "••••••" }
monitors:
  - { name: All, monitor_type: group }
  - key: shop
    name: Shop
    monitor_type: keyword
    target: https://shop.example.com
    parent: All
    keyword: Cart
    accepted_status_codes: 2xx,401
    basic_auth_user: ann
    basic_auth_pass: correct horse
    escalation_minutes: 5
    tags: [live]
    notifications: [Chat, { name: Pager, escalation: true }]
  - { name: NAS, monitor_type: tcp, target: "192.0.2.7:445", check_from: Home }
  - { name: Backup, monitor_type: push, push_token: "0123456789abcdefghijklmnopqrstuv" }
  - { name: Switch, monitor_type: snmp, target: "192.0.2.2?version=1", secret: hush }
  - { name: Queue, monitor_type: kafka, target: "kafka://192.0.2.3" }
  - { name: Cache, monitor_type: redis, target: "redis://192.0.2.4", keyword: master }
status_pages:
  - slug: acme
    title: Acme
    sections: [{ name: Services, monitors: [shop, Queue] }]
  - { slug: staff, title: Staff, password_hash: "$argon2id$v=19$abc" }
maintenance:
  - title: Move
    strategy: monthly
    month_days: 1,-1
    time_from: "02:00"
    time_to: "03:00"
    start_at: 2030-01-01 00:00:00
    monitors: [shop]
    status_pages: [acme]
