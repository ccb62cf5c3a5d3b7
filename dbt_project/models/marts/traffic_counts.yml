models:
  - name: traffic_counts
    description: One row per month that has traffic.
    data_tests:
      - unique_key:
          name: traffic_counts_grain
          arguments: {columns: [month]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: conversations
        data_type: bigint
        description: Distinct conversations.
      - name: nominated
        data_type: bigint
        description: Those with any flag (the pool).
      - name: handoffs
        data_type: bigint
        description: Those with a handoff. Null when none is recorded.
      - name: days
        data_type: bigint
        description: The days of the month, less any weekday on which the assistant is never used.
      - name: days_covered
        data_type: bigint
        description: Those that the logs cover.
      - name: unmatched_share_of_handoffs
        data_type: double
        description: The share of this month's handoff files that names no logged conversation. 1 with no handoffs.
