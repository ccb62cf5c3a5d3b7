sources:
  - name: raw
    schema: raw
    description: Views over the landed routing inputs, typed and checked against their schemas.
    tables:
      - name: routing_predictions
      - name: routing_intents
      - name: routing_examples

models:
  - name: stg_routing_predictions
    description: One row per evaluation, system and message. A row that was saved twice counts once.
    # A table, because the study reads it several times and removing repeats is the slow part.
    config: {tags: [routing], materialized: table}
    data_tests:
      - unique_key:
          name: one_prediction_per_system_and_message
          arguments: {columns: [evaluation, system, message_id]}
  - name: stg_routing_intents
    description: One row per intent that is in scope. With no rows, every intent is.
    config: {tags: [routing]}
  - name: stg_routing_examples
    description: One row per intent that has training messages. Their text is not stored.
    config: {tags: [routing]}
