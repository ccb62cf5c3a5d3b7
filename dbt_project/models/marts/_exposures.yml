exposures:
  - name: report
    label: report.html
    type: dashboard
    maturity: high
    description: The monthly report. Python assets estimate its figures from these marts.
    owner: {name: failcost}
    depends_on:
      - ref('label_issues')
      - ref('mode_months')
      - ref('pool_counts')
      - ref('read_modes')
      - ref('reads')
      - ref('surface_counts')
      - ref('traffic_counts')
      - ref('stg_routing_examples')
      - ref('stg_routing_intents')
      - ref('stg_routing_predictions')
