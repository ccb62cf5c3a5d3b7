models:
  - name: pool_counts
    description: One row per month and intent in the pool.
    data_tests:
      - unique_key:
          name: pool_counts_grain
          arguments: {columns: [month, intent]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: intent
        data_type: varchar
        description: The first intent logged, or (none).
      - name: pool_size
        data_type: bigint
        description: Flagged conversations.
