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
      - name: audit_reads_not_drawn
        data_type: bigint
        description: Audit reads that no draw chose.
      - name: coded_reads
        data_type: bigint
        description: Flagged conversations that the coding sheet read.
      - name: traffic_change_factor
        data_type: double
        description: The larger of the two months over the smaller. Null in the first.
      - name: conversations_per_day
        data_type: double
        description: On the days that have any.
      - name: days_without_traffic
        data_type: bigint
        description: Days on which no conversation started.
      - name: unread_share_of_audit
        data_type: double
        description: audit_unread over audit_drawn. Null with no draw.
      - name: late_share_of_traffic
        data_type: double
        description: The share that arrived after the audit was drawn. Null with no draw.
      - name: unread_share_of_pool
        data_type: double
        description: The share of the pool that is in intents with no coding read.
