models:
  - name: label_issues
    description: One row per label that does not fit, and the way in which it does not.
    data_tests:
      - unique_key:
          name: label_issues_grain
          arguments: {columns: [code, arm, conversation_id]}
    columns:
      - name: code
        data_type: varchar
        description: The alert that it raises.
      - name: arm
        data_type: varchar
        description: "`audit` or `coding`."
      - name: conversation_id
        data_type: varchar
        description: The conversation.
      - name: month
        data_type: date
        description: Its month. Null when no log holds it.
      - name: files
        data_type: varchar
        description: The files that label it, one on each line.
