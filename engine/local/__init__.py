"""The OpenSearch node that Foretype runs when no engine is named."""
