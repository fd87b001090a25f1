# Belfry watches itself, so that the read tools have real checks and a real outage to describe.
monitors:
  - { name: Well, target: "http://127.0.0.1:3001/healthz", interval_seconds: 1, tags: [own] }
  - { name: Broken, target: "http://127.0.0.1:3001/api/v1/me", interval_seconds: 1, retries: 0 }
status_pages:
  - slug: acme
    title: Acme
    published: true
    sections: [{ name: Services, monitors: [Well, Broken] }]
