services:
  troupe:
    build: .
    restart: unless-stopped
    init: true
    environment:
      # Within the container. The port is published on the host's loopback alone.
      METRICS_HOST: 0.0.0.0
    ports:
      - 127.0.0.1:9464:9464
    extra_hosts:
      - host.docker.internal:host-gateway
    volumes:
      - data:/var/lib/troupe
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
