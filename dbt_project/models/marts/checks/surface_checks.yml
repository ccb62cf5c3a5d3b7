models:
  - name: surface_checks
    description: One row per month and surface that fired in it or in the month before.
    data_tests:
      - unique_key:
          name: surface_checks_grain
          arguments: {columns: [month, surface]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: surface
        data_type: varchar
        description: The surface.
      - name: previous_month
        data_type: date
        description: The last month before it that has traffic.
      - name: flagged
        data_type: bigint
        description: Conversations that it flagged.
      - name: previously_flagged
        data_type: bigint
        description: Those that it flagged in previous_month.
