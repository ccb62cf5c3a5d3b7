models:
  - name: read_segments
    description: One row per labelled or drawn conversation and segment.
    data_tests:
      - unique_key:
          name: read_segments_grain
          arguments: {columns: [conversation_id, segment]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: conversation_id
        data_type: varchar
        description: A conversation of `reads`.
      - name: segment
        data_type: varchar
        description: A declared segment, `week` or `intent`.
      - name: value
        data_type: varchar
        description: Its value, `(none)` for a blank, or `(not recorded)`. A week is its Monday, as YYYY-MM-DD.
