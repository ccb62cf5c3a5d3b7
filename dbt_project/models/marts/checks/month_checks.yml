models:
  - name: month_checks
    description: One row per month, with what the alerts on traffic and sheets judge.
    data_tests:
      - unique_key:
          name: month_checks_grain
          arguments: {columns: [month]}
    columns:
      - name: month
        data_type: date
        description: "{{ doc('month') }}"
      - name: conversations
        data_type: bigint
        description: Distinct conversations.
      - name: previous_conversations
        data_type: bigint
        description: Those of the last month before it that has any. Null in the first.
      - name: audit_drawn
        data_type: bigint
        description: Conversations that the audit draw chose.
      - name: audit_unread
        data_type: bigint
        description: Those that are unread.
      - name: days
        data_type: bigint
        description: The days on which traffic is expected.
      - name: traffic_change_factor
        data_type: double
        description: The larger of the two months over the smaller. Null in the first.
      - name: days_without_traffic
        data_type: bigint
        description: Days on which no conversation started.
      - name: unread_share_of_audit
        data_type: double
        description: audit_unread over audit_drawn. Null with no draw.
