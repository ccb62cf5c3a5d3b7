models:
  - name: read_scores
    description: One row per labelled or drawn conversation and surface that judged it.
    data_tests:
      - unique_key:
          name: read_scores_grain
          arguments: {columns: [conversation_id, surface]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: conversation_id
        data_type: varchar
        description: A conversation of `reads`.
      - name: surface
        data_type: varchar
        description: The surface.
      - name: flagged
        data_type: boolean
        description: Whether any of its rows is a flag.
      - name: score
        data_type: double
        description: The mean of its different scores on that side of the cut-off. Null with no number.
