models:
  - name: mode_judges
    description: >
      One row per month, mode and surface that judges it. That is the surface in the mode's `judge` column,
      or else any that has its name or one of its aliases.
    data_tests:
      - unique_key:
          name: mode_judges_grain
          arguments: {columns: [month, mode, judge]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: mode
        data_type: varchar
        description: The mode.
      - name: judge
        data_type: varchar
        description: The surface.
      - name: flagged
        data_type: bigint
        description: Conversations that it flagged. Null when a judge that `modes` names has no row in the month.
      - name: judged
        data_type: bigint
        description: Conversations that it flagged or let pass. Null for a plain list of flags.
