name: failcost
profile: failcost
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

vars:
  time_zone: UTC
  engine: duckdb
  built_in_surfaces: true
  segments: []
  handoff_rows_are: versions

models:
  failcost:
    staging:
      +materialized: view
      +meta: {dagster: {group: staging}}
    intermediate:
      +materialized: view
      +meta: {dagster: {group: intermediate}}
    marts:
      +materialized: table
      +meta: {dagster: {group: marts}}
      +contract:
        enforced: true
