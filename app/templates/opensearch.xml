<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ collection[:16] }}</ShortName>
  <Description>Search {{ collection }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Url type="text/html" template="{{ search_url or request.url_root ~ '?collection=' ~ collection ~ '&q={searchTerms}' }}"/>
  <Url type="application/x-suggestions+json" template="{{ request.url_root }}v1/{{ collection }}/suggest?format=opensearch&amp;q={searchTerms}"/>
</OpenSearchDescription>
