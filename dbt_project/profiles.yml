failcost:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('FAILCOST_WAREHOUSE', 'warehouse.duckdb') }}"
      threads: 1
      # dbt runs inside our process, and would hold the file after it returns.
      keep_open: false
      config_options:
        autoinstall_known_extensions: false
    spark:
      type: spark
      method: session
      host: unused
      schema: main
      threads: 1
