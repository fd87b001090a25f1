# docker compose up --detach --build; then `docker compose logs` has the link to the first account.
name: belfry

services:
  belfry:
    build: .
    restart: unless-stopped
    ports:
      # Belfry speaks plain HTTP, so only this machine and a proxy on it reach the port.
      - 127.0.0.1:3001:3001
    env_file:
      - path: .env
        required: false
    # Whatever .env says of them, these must suit the port and the volume.
    environment:
      HOST: 0.0.0.0
      PORT: 3001
      DATA_DIR: /data
    volumes:
      - data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    sysctls:
      # Ping monitors then need no capability.
      net.ipv4.ping_group_range: 10001 10001
    ulimits:
      nofile: 65536
    stop_grace_period: 15s

volumes:
  data:
