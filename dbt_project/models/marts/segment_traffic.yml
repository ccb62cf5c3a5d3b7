models:
  - name: segment_traffic
    description: One row per month, segment and value. Each segment's rows add up to the month.
    data_tests:
      - unique_key:
          name: segment_traffic_grain
          arguments: {columns: [month, segment, value]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: segment
        data_type: varchar
        description: A declared segment, `week` or `intent`.
      - name: value
        data_type: varchar
        description: Its value, `(none)` for a blank, or `(not recorded)`. A week is its Monday, as YYYY-MM-DD.
      - name: conversations
        data_type: bigint
        description: Conversations with that value.
