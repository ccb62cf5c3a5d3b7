models:
  - name: surface_counts
    description: One row per month and surface that fired or judged.
    data_tests:
      - unique_key:
          name: surface_counts_grain
          arguments: {columns: [month, surface]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: surface
        data_type: varchar
        description: The surface. `any` is the pool.
      - name: flagged
        data_type: bigint
        description: Conversations that it flagged.
      - name: flagged_alone
        data_type: bigint
        description: Those that no other surface flagged.
      - name: judged
        data_type: bigint
        description: Conversations that it flagged or let pass. Null for a plain list of flags, which lets none pass.
