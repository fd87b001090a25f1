version: 1

x-quick: &quick { interval_seconds: 2, retry_interval_seconds: 1, retries: 1 }

monitors:
  - { <<: *quick, name: Payment gateway, monitor_type: tcp, target: "${PAYMENTS}", tags: [internal] }
  - { <<: *quick, name: Website, target: "http://${WEBSITE}/" }
  - { <<: *quick, name: Checkout, target: "http://${CHECKOUT}/health", depends_on: [Payment gateway] }
  - { <<: *quick, name: Search, target: "http://${SEARCH}/", degraded_after_ms: 600 }
  - { <<: *quick, name: Sign-in, monitor_type: keyword, target: "http://${SIGN_IN}/", keyword: Welcome }
  - { <<: *quick, name: API, monitor_type: tcp, target: "${API}" }
  - { <<: *quick, name: Downloads, target: "http://${DOWNLOADS}/" }

status_pages:
  - slug: demo
    title: Example Shop
    description: Sample services that break and heal. The live checks and their reports are real; the 90 days before them are sample data.
    published: true
    responder: publish
    refresh_seconds: 2
    sections:
      - { name: Shop, monitors: [Website, Checkout, Search, Sign-in] }
      - { name: Platform, monitors: [API, Downloads] }
