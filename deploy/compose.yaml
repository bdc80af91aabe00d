# One machine: Elasticsearch, Foretype, and nginx as the edge cache on http://localhost:8080.
# The console is on http://localhost:8001.
# Set ELASTIC_PASSWORD, FORETYPE_SECRET, FORETYPE_ADMIN_TOKEN and FORETYPE_USER_KEY first, then:
#   docker compose up --detach
#   docker compose run --rm -T foretype index terms - < terms.csv
services:
  elasticsearch:
    image: elasticsearch:9.1.5
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false" # It is reachable only inside this project's network.
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?}
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    volumes: [engine:/usr/share/elasticsearch/data]
    healthcheck:
      test: curl -fs -u "elastic:$$ELASTIC_PASSWORD" "localhost:9200/_cluster/health?wait_for_status=yellow"
      interval: 5s
      retries: 60
    restart: unless-stopped

  foretype:
    build: { context: .., dockerfile: deploy/Dockerfile }
    environment:
      FORETYPE_ENGINE_URL: http://elasticsearch:9200
      FORETYPE_ENGINE_USER: elastic
      FORETYPE_ENGINE_PASSWORD: ${ELASTIC_PASSWORD:?}
      FORETYPE_SECRET: ${FORETYPE_SECRET:?}
      FORETYPE_ADMIN_TOKEN: ${FORETYPE_ADMIN_TOKEN:?}
      FORETYPE_USER_KEY: ${FORETYPE_USER_KEY:?}
      FORETYPE_TRUSTED_PROXIES: 172.29.80.0/24
      FORETYPE_ADMIN_BIND: 0.0.0.0:8001
    ports: ["127.0.0.1:8001:8001"]
    volumes: [foretype:/var/lib/foretype]
    depends_on:
      elasticsearch: { condition: service_healthy }
    restart: unless-stopped

  edge:
    image: nginx:stable-alpine
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./nginx.conf:/foretype.conf:ro"]
    # A container that is made anew may get another address, so nginx keeps asking Docker for it.
    command:
      - sh
      - -c
      - >-
        sed 's/server foretype:8000;/resolver 127.0.0.11 valid=5s; server foretype:8000 resolve;/'
        /foretype.conf > /etc/nginx/conf.d/default.conf && exec nginx -g 'daemon off;'
    depends_on: [foretype]
    restart: unless-stopped

networks:
  default:
    ipam:
      config: [{ subnet: 172.29.80.0/24, gateway: 172.29.80.1 }]

volumes:
  engine:
  foretype:
