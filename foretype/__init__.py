"""Foretype: search autocomplete on your own Elasticsearch or OpenSearch."""
