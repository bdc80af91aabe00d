"""The aggregation, as SQL that keeps to what DuckDB and Spark both accept.

Each step names the table that it makes. Python supplies the small tables between them:
`renamed` (a query's cleaned text and identity, where they differ from it) and `locales`.
"""

DAY = 86_400
# A search is a fragment if the same user went on to a longer text this soon after.
MID_WORD_SECONDS = 60
WHOLE_WORD_SECONDS = 5

SPELLINGS = """
    SELECT scope, query, coalesce(text, query) AS text, coalesce(name, query) AS name,
           CAST(row_number() OVER (ORDER BY scope, coalesce(name, query), query) AS INT) AS spelling,
           CAST(dense_rank() OVER (ORDER BY scope, coalesce(name, query)) AS INT) AS id
    FROM distinct_queries LEFT JOIN renamed USING (query)
"""

# Ids are in alphabetical order, so among searches made at one moment a fragment precedes its longer text.
SEARCHES = """
    SELECT id, spelling, who, moment, n, locale, clicks, found,
           CAST(greatest({newest} - floor(coalesce(moment / {day}, {newest})), 0) AS INT) AS age,
           CASE WHEN who <> 0 AND clicks = 0
                 AND coalesce(lead(moment) OVER typing - moment, 0) <= {mid_word} THEN lead(spelling) OVER typing
           END AS next_spelling,
           CASE WHEN moment % {day} <> 0 THEN lead(moment) OVER typing - moment END AS pause
    FROM part JOIN spellings USING (scope, query) JOIN locale_ids USING (language, region)
    WHERE coalesce(moment / {day}, {newest}) >= {oldest}
    WINDOW typing AS (PARTITION BY who ORDER BY moment, id)
"""

# One row for each user, query and day, on each shelf. An aggregated row stands for `n` people.
VOTES = """
    SELECT shelf, s.id, age, who, min(s.spelling) AS spelling,
           CASE WHEN who IS NULL THEN sum(CASE WHEN found THEN n + least(clicks, n) ELSE 0 END)
                ELSE max(CASE WHEN found THEN 1 + least(clicks, 1) ELSE 0 END) END AS weight,
           CASE WHEN who IS NULL THEN sum(CASE WHEN found THEN n ELSE 0 END)
                ELSE max(CASE WHEN found THEN 1 ELSE 0 END) END AS finders,
           CASE WHEN who IS NULL THEN sum(n) ELSE 1 END AS people
    FROM searches s JOIN locales USING (locale) JOIN spellings this ON this.spelling = s.spelling
    LEFT JOIN spellings longer ON longer.spelling = s.next_spelling
    WHERE this.name <> '' AND NOT coalesce(
        longer.id > s.id AND substr(longer.name, 1, length(this.name)) = this.name
        AND (substr(longer.name, length(this.name) + 1, 1) <> ' ' OR pause <= {whole_word}), false)
    GROUP BY shelf, s.id, age, who, CASE WHEN who IS NULL THEN s.spelling END
"""

SUPPORTED = """
    SELECT shelf, id FROM votes WHERE finders > 0 AND (who IS NULL OR who <> 0) GROUP BY shelf, id
    HAVING count(DISTINCT who) + sum(CASE WHEN who IS NULL THEN finders ELSE 0 END) >= {min_users}
"""

DAILY = """
    SELECT shelf, id, age, sum(weight) AS weight, sum(finders) AS finders, sum(people) AS people
    FROM votes JOIN supported USING (shelf, id) GROUP BY shelf, id, age
"""

# The spelling that most people use. Among equals, lower case sorts last and wins.
TEXTS = """
    SELECT id, scope, name, text FROM (
        SELECT v.id, scope, name, text,
               row_number() OVER (PARTITION BY v.id ORDER BY sum(v.people) DESC, text DESC) AS place
        FROM (SELECT id, spelling, sum(people) AS people FROM votes JOIN supported USING (shelf, id)
              WHERE shelf = '' GROUP BY id, spelling) v
        JOIN spellings USING (spelling) GROUP BY v.id, scope, name, text
    ) ranked WHERE place = 1
"""

# The small undecayed share keeps long-past queries in the order of their counts, instead of at zero.
WEIGHTS = """
    SELECT shelf, id, sum(weight * (power(0.5, age / {half_life}) + 1e-6)) AS weight,
           sum(finders * power(0.5, age / 7.0)) / sum(people * power(0.5, age / 7.0) + 1e-300) AS found
    FROM daily GROUP BY shelf, id
"""
