models:
  - name: reads
    description: One row per logged conversation that a sheet or a draw names.
    data_tests:
      - unique_key:
          name: reads_grain
          arguments: {columns: [conversation_id]}
    columns:
      - name: conversation_id
        data_type: varchar
        description: The conversation.
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: intent
        data_type: varchar
        description: The first intent logged, or (none).
      - name: audit_failed
        data_type: double
        description: The share of the audit's reviewers who failed it. Null when the audit did not read it.
      - name: coding_failed
        data_type: double
        description: The same on the coding sheet.
      - name: failed
        data_type: double
        description: The mean of the two. Null when nobody read it.
      - name: surfaces
        data_type: varchar
        description: The surfaces that flagged it, separated by `;`. Null outside the pool.
      - name: handed_off
        data_type: boolean
        description: Whether it reached a person.
      - name: drawn_for_audit
        data_type: boolean
        description: Whether a recorded audit draw chose it.
      - name: drawn_for_coding
        data_type: boolean
        description: Whether a recorded coding draw chose it.
