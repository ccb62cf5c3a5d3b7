models:
  - name: mode_checks
    description: One row per month and mode that has a case or a price.
    data_tests:
      - unique_key:
          name: mode_checks_grain
          arguments: {columns: [month, mode]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: mode
        data_type: varchar
        description: "{{ doc('mode') }}"
      - name: declared
        data_type: boolean
        description: Whether the modes input names it.
      - name: declared_modes
        data_type: bigint
        description: How many modes that input names.
      - name: cases_read
        data_type: bigint
        description: Read conversations that have it.
