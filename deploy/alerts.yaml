groups:
  - name: foretype
    rules:
      - alert: ForetypeSlow
        expr: histogram_quantile(0.99, sum by (collection, le) (rate(foretype_reply_seconds_bucket[5m]))) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The p99 of {{ $labels.collection }} is over 50 ms."
      - alert: ForetypeStaleVersion # Fit the age to how often you build.
        expr: max by (collection) (foretype_version_age_seconds) > 26 * 3600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.collection }} has had no new version for over a day."
      - alert: ForetypeBuildNotLive # The build's own output says why.
        expr: max by (collection, ending) (foretype_last_build{ending=~"failed|refused|held"}) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The latest scheduled build of {{ $labels.collection }} is not live: {{ $labels.ending }}."
      - alert: ForetypeDegraded
        expr: >
          sum by (collection) (rate(foretype_degraded_total[5m]))
          / sum by (collection) (rate(foretype_reply_seconds_count[5m])) > 0.0005
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Replies of {{ $labels.collection }} are going without the engine."
      - alert: ForetypeOutOfStep # The node's log says what is wrong, and how to mend it.
        expr: max by (collection, kind) (foretype_trouble) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A node is out of step with the engine: {{ $labels.kind }} {{ $labels.collection }}."
